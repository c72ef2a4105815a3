"""The one way from a Chart or a Forest to its picture."""

from logit_engine.results.parts import Chart, Forest
from logit_tui.export.pictures.canvas import Medium, Picture
from logit_tui.export.pictures.charts import chart_picture
from logit_tui.export.pictures.forest import forest_picture


def picture_of(chart: Chart | Forest, medium: Medium) -> Picture:
    if isinstance(chart, Forest):
        return forest_picture(chart, medium)
    return chart_picture(chart, medium)
