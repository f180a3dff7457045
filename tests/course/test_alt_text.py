from matplotlib.figure import Figure

from fshelpers.course.alt_text import describe, picture_output


def test_the_text_names_the_title_the_kind_the_axes_and_the_series():
    figure = Figure()
    axes = figure.subplots()
    axes.barh(["age", "dose"], [1, 2], label="kept")
    axes.set(title="What\nmatters", xlabel="bits")
    axes.legend()
    expected = "What matters. A bar chart; horizontal axis: bits; vertical axis: age, dose."
    assert describe(figure) == f"{expected} Series: kept."


def test_a_users_name_stays_text():
    data, metadata = picture_output(b"", '"><script>')
    assert 'alt="&quot;&gt;&lt;script&gt;"' in data["text/html"]
    assert metadata == {"image/png": {"alt": '"><script>'}}


def test_the_same_axes_are_those_of_the_panel_just_before():
    figure = Figure()
    for axes, label in zip(figure.subplots(1, 4), "aaba", strict=True):
        axes.set_xlabel(label)
    plot = "A plot; horizontal axis:"
    assert describe(figure) == f"{plot} a. The same axes. {plot} b. {plot} a."
