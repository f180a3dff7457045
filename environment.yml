# From this folder: conda env create -f environment.yml && conda activate fshelpers
name: fshelpers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyter_core>=5.7
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - lightgbm>=4.6
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16
  - narwhals>=2.0
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - papermill>=2.6
  - platformdirs>=4
  - psutil>=5.9
  - pyarrow>=16
  - pyreadstat>=1.2.8
  - python-calamine>=0.4,<0.13
  - pyyaml>=6.0.1
  - scikit-learn>=1.6.1
  - scipy>=1.15
  - seaborn-base>=0.13.2
  - sqlglot>=26
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - xlsxwriter>=3.2
  - pip
  - pip:  # adds JAX and Keras where they have wheels; conda-forge has no JAX for Windows
      - .[pima]
