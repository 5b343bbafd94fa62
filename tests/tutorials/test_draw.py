from xml.etree import ElementTree

from tutorials import draw


def test_rows_and_bars_escape_xml_markup():
    for figure in [draw.rows("<b>", {"a & b": ["<i>"]}), draw.bars("<b>", {"a & b": {"<i>": 1}})]:
        svg_text = "".join(ElementTree.fromstring(figure.svg).itertext())
        assert all(label in svg_text for label in ["<b>", "a & b", "<i>"])
