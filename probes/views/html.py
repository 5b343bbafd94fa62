"""Render the HTML templates. Every value is escaped unless a template says otherwise."""

from collections.abc import Iterable
from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING

from probes.views.escaping import LEFT_TO_RIGHT_MARK, RTL_NAME, escape_controls, isolate_rtl_text
from probes.views.formatting import format_count
from probes.views.matplotlib_figures import render_inline_svg
from probes.views.report_blocks import PageBlock
from probes.views.token_boxes import render_boxes, render_plain_boxes
from probes.views.token_layout import BACKGROUNDS

if TYPE_CHECKING:
    import jinja2


@cache
def get_environment() -> jinja2.Environment:
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("probes.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(token_backgrounds=BACKGROUNDS)
    filters = format_count, render_boxes, render_plain_boxes, render_inline_svg
    environment.filters.update({function.__name__: function for function in filters})
    environment.filters["text"] = lambda text: Markup(escape_user_text(text))
    environment.filters["attribute_text"] = partial(isolate_rtl_text, separator=LEFT_TO_RIGHT_MARK)
    return environment


def escape_user_text(text: str) -> str:
    """Escape `text` for HTML, and isolate each right-to-left name from its surroundings."""
    return RTL_NAME.sub(r"<bdi>\g<0></bdi>", escape(escape_controls(text), quote=False))


def render_template(template_name: str, **context: object) -> str:
    return get_environment().get_template(template_name).render(context)


def render_blocks(blocks: Iterable[PageBlock], include_assets: bool = True) -> str:
    """Render `blocks` as HTML. Without `include_assets`, the page must include the CSS and show-key.html."""
    return render_template("report.html", blocks=blocks, include_assets=include_assets)


def render_document(title: str, body: str) -> str:
    """Wrap `body`, which is HTML from `render_template`, in a complete document."""
    return render_template("page.html", title=title, body=body)
