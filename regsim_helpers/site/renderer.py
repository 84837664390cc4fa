"""How the site shows our figures and charts."""

import json
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer

from ..display import VEGA_LITE

# In a narrower window, a figure of the usual width would shrink past `LEAST_SCALE`.
PHONE = "(max-width: 640px)"
# This keeps 8 pt text at about 9 px. A figure scrolls rather than shrink further.
LEAST_SCALE = 0.78


class Renderer(NbElementRenderer):
    def render_image(self, data: MimeData) -> list[Any]:
        """MyST-NB reads alt text from a cell's metadata only; ours comes with the image."""
        images, details = super().render_image(data), data.output_metadata.get(data.mime_type, {})
        if "alt" not in details or "width" not in details:
            return images
        images[0]["alt"] = details["alt"]
        images[0]["classes"].append("no-scaled-link")
        source = ""
        if phone := details.get("phone"):
            address = publish_image(self.renderer.sphinx_env, b64decode(phone["png"]))
            source = f'<source media="{PHONE}" srcset="{address}">'
        least = LEAST_SCALE * (phone or details)["width"]
        opening = f'<div class="scroll"><picture style="min-width: {least:.0f}px">{source}'
        return [html(opening), *images, html("</picture></div>")]

    def render_unhandled(self, data: MimeData) -> list[Any]:
        """JupyterLab draws Vega-Lite by itself. On the site, `regsim.js` does."""
        if data.mime_type != VEGA_LITE:
            return super().render_unhandled(data)
        # JupyterLab needs a fixed width, but a page has one to fit.
        chart = json.dumps(dict(data.content) | {"width": "container"}).replace("<", r"\u003c")
        return [html(f'<div class="regsim-chart"><script type="application/json">{chart}</script></div>')]


def html(text: str) -> nodes.raw:
    return nodes.raw(text=text, format="html")


def publish_image(env: Any, png: bytes) -> str:
    """Write an image into the site. Returns its address from the page that is being read."""
    name = f"_images/{sha256(png).hexdigest()}.png"
    path = Path(env.app.outdir, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(png)
    return "../" * env.docname.count("/") + name
