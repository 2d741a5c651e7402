"""The parts of a page. A figure is rendered as soon as it becomes one, so that pages hold only bytes."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import matplotlib.style
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import BboxBase
from PIL import Image

from curvesift.report.plots.style import STYLE

_DPI = 180
_PADDING = 0.08
# Dates would make the same figure differ from run to run.
_UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass(frozen=True)
class Picture:
    """An SVG document or pixels, with its size in inches."""

    content: bytes | Image.Image
    width: float
    height: float

    @cached_property
    def address(self) -> str:
        """The picture as a data URI."""
        if isinstance(self.content, bytes):
            return f"data:image/svg+xml;base64,{base64.b64encode(self.content).decode()}"
        packed = io.BytesIO()
        self.content.save(packed, "png", compress_level=3)
        return f"data:image/png;base64,{base64.b64encode(packed.getvalue()).decode()}"

    def cut(self, left: float, top: float, width: float, height: float) -> "Picture":
        assert isinstance(self.content, Image.Image)
        box = (left * _DPI, top * _DPI, (left + width) * _DPI - 1, (top + height) * _DPI - 1)
        return Picture(self.content.crop(box), width, height)


@dataclass(frozen=True)
class Chart:
    """A figure as the page shows it, as a PDF, and as numbers. `name` is the stem of its files."""

    name: str
    caption: str
    picture: Picture | None
    pdf: bytes
    numbers: pl.DataFrame

    def without_picture(self) -> Self:
        return replace(self, picture=None)


@dataclass(frozen=True)
class TableBlock:
    """Rows that sort and filter, perhaps with a picture each and a `key` to the pictures."""

    name: str
    caption: str
    numbers: pl.DataFrame
    pictures: Sequence[Picture] = ()
    key: Picture | None = None


Block = Chart | TableBlock | str


@dataclass(frozen=True)
class Page:
    """A title, a few headline `facts`, and blocks under headings. An empty section is left out."""

    title: str
    facts: Mapping[str, str]
    sections: Mapping[str, Sequence[Block]] = field(default_factory=dict)


@contextmanager
def house_style() -> Iterator[None]:
    """Our style, whatever the user's own settings. Figures are made and saved inside it."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # A letter that the font lacks is a box in the PDF, and is still right in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def chart(
    name: str, caption: str, drawn: Axes | Figure, numbers: pl.DataFrame, picture: Picture | None = None
) -> Chart:
    """Render a figure, cut to fit its labels; or, if its `picture` is made already, at its own size."""
    figure = figure_of(drawn)
    bounds = figure.bbox_inches if picture else fitted_bounds(figure)
    picture = picture or Picture(saved(figure, "svg", bounds), *bounds.size)
    return Chart(name, caption, picture, saved(figure, "pdf", bounds), numbers)


def dense_chart(name: str, caption: str, drawn: Axes | Figure, numbers: pl.DataFrame) -> Chart:
    """As `chart`, for a figure of so many points that pixels are smaller than SVG."""
    figure = figure_of(drawn)
    bounds = fitted_bounds(figure)
    return Chart(name, caption, figure_png(figure, bounds), saved(figure, "pdf", bounds), numbers)


def figure_png(figure: Figure, bounds: BboxBase) -> Picture:
    raw = saved(figure, "png", bounds, pil_kwargs={"compress_level": 0})
    return Picture(Image.open(io.BytesIO(raw)).convert("RGB"), *bounds.size)


def fitted_bounds(figure: Figure) -> BboxBase:
    """The box, in inches, that holds every label."""
    return figure.get_tightbbox().padded(_PADDING)


def saved(figure: Figure, kind: str, bounds: BboxBase, **options: Any) -> bytes:
    """The figure as "pdf", "svg" or "png"."""
    out = io.BytesIO()
    figure.savefig(
        out, format=kind, dpi=_DPI, bbox_inches=bounds.frozen(), metadata=_UNDATED[kind], **options
    )
    return out.getvalue()


def figure_of(drawn: Axes | Figure) -> Figure:
    figure = drawn.get_figure(root=True)
    assert figure is not None
    return figure
