import matplotlib
import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from matplotlib.image import imread

from codegen.harness.plots.figures import save_figure
from codegen.harness.plots.fits import draw_fit
from codegen.harness.plots.scene import Scene


def scene(points, field, coords, unknowns="u", title=""):
    def std(at):
        return np.full(field(at).shape, 0.1)

    return Scene(title, coords, unknowns, points, field(points) + 0.25, field, std)


def uniform(count, dimension):
    return np.random.default_rng(0).random((count, dimension))


def test_a_curve_has_its_band_and_residuals():
    above, below = draw_fit(scene(uniform(30, 1), np.sin, "t")).axes
    t, curve = above.lines[0].get_data()
    np.testing.assert_allclose(curve, np.sin(t))
    band = above.collections[1].get_paths()[0].vertices
    np.testing.assert_allclose(abs(band[:, 1] - np.sin(band[:, 0])), 0.196)
    np.testing.assert_allclose(below.collections[0].get_offsets()[:, 1], 0.25)


def test_a_map_has_the_first_coordinate_across():
    fit = draw_fit(scene(uniform(50, 2), lambda at: at[:, :1], "xt")).axes[1]
    image = fit.collections[0].get_array()
    assert (fit.get_xlabel(), fit.get_ylabel()) == ("x", "t")
    assert np.ptp(image, axis=0).max() == 0 and image[0, 0] < image[0, -1]


def test_data_in_a_plane_are_drawn_in_that_plane():
    figure = draw_fit(scene(uniform(50, 3) * [1, 0, 1] + [0, 2, 0], lambda at: at[:, :1], "xyz"))
    assert (figure.axes[1].get_title(), figure.axes[1].get_ylabel()) == ("fit at y = 2", "z")


def test_a_complex_system_gets_slices_of_each_part():
    figure = draw_fit(scene(uniform(20_000, 4), lambda at: np.exp(1j * at[:, :2]), "xyzt", "uv"))
    assert [axes.get_title().split(" at ")[0] for axes in figure.axes[::5]] == ["Re u", "Im u", "Re v", "Im v"]
    assert all(isinstance(axes.collections[0], QuadMesh) for axes in figure.axes[:3])
    assert "of 20,000" in figure.axes[3].get_title()


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_an_unknown_without_data_and_odd_names_are_drawn(tmp_path, dimension):
    settings = dict(matplotlib.rcParams)
    shown = scene(uniform(9, dimension), lambda at: at[:, [0, 0]], [r"$\x$", "y", "z"][:dimension], "uv", r"$\frac$")
    shown.all_values[:, 1] = np.nan
    save_figure(figure := draw_fit(shown), tmp_path / "fit.png")
    assert {text.get_text() for axes in figure.axes for text in axes.texts} == {"not measured"}
    assert imread(tmp_path / "fit.png").std() > 0.05
    assert dict(matplotlib.rcParams) == settings
