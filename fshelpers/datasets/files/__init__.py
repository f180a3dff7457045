"""A user's file as a `Dataset`, and later files read in the same way.

1. `sources` and `formats` turn a file into cells, and `layout` finds the table among them.
2. `infer` decides on a `ColumnReading` for each column. A later file skips this step, since its `Reading` is known.
3. `apply` turns cells into values by that reading. No other module does.

`load` takes a first file through these steps, and `new_rows` a later one.
"""

from fshelpers.datasets.files.load import column_name, load_table
from fshelpers.datasets.files.new_rows import NewRows, read_again, read_in_parts
from fshelpers.datasets.files.reading import Reading, reading_of
from fshelpers.datasets.files.sources import files_of

__all__ = ["NewRows", "Reading", "column_name", "files_of", "load_table", "read_again", "read_in_parts", "reading_of"]
