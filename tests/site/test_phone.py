"""A figure's copy for phones."""

import regsim_helpers as rs
from regsim_helpers.plots.phone import for_phones
from regsim_helpers.plots.theme import canvas


def test_panels_are_stacked_with_their_own_axes_and_the_original_is_untouched():
    figure, panels = canvas("Three panels.", columns=3, sharey=True)
    for axes in panels:
        axes.plot([0, 1], label="A line")
    panels[0].set_ylabel("Height")
    figure.supxlabel("Width")
    figure.legend(loc="outside right upper")
    narrow = for_phones(figure)
    first, second, third = (axes.get_position() for axes in narrow.axes)
    assert first.y0 > second.y1 > second.y0 > third.y1
    assert all(axes.get_yticklabels() for axes in narrow.axes)
    assert {(axes.get_xlabel(), axes.get_ylabel()) for axes in narrow.axes} == {("Width", "Height")}
    assert narrow.legends[0].get_window_extent().y0 >= narrow.axes[0].get_window_extent().y1
    assert (figure.get_supxlabel(), panels[1].get_ylabel(), figure.get_figwidth()) == ("Width", "", 7.6)


def test_a_figure_widens_rather_than_let_its_labels_collide():
    figure, (axes,) = canvas("Many labels.")
    assert for_phones(figure).get_figwidth() == 4.2
    axes.set_xticks(range(7), ["A long one"] * 7)
    assert for_phones(figure).get_figwidth() > 4.2


def test_nothing_of_an_analysis_plot_is_cut_off(cars):
    narrow = for_phones(
        rs.plots.influence(rs.analyze(cars.set_index("Make"), "Price", ["Horsepower", "Width"]))
    )
    assert narrow.get_tightbbox().x0 >= 0
    assert narrow.get_tightbbox().x1 <= narrow.get_figwidth()
