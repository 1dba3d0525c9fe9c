"""One HTML page with all its scripts and styles inside, for a file or for the server.

The scripts are plain ES modules. An import map gives each its source as a `data:` address, so no tool has to
bundle them: `page/explorer/matrix.js` is imported as `explorer/matrix`.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable

from chunk_kg.records.documents import digest

_LIBRARY = "vendor/cytoscape-3.35.1.min.js"


def render_page(
    title: str, entry: str, *, data: object = None, packages: Sequence[str] = (), is_served: bool = False
) -> str:
    """Fill the template.

    Args:
        title: The page's title.
        entry: The module that starts the page.
        data: A JSON value for it to read.
        packages: Others whose `page` folders are added to this one's.
        is_served: Whether the page may call its own server. A file may call nothing.

    Returns:
        The HTML.
    """
    from jinja2 import Environment

    own = files("chunk_kg.views") / "page"
    folders = [own, *(files(package) / "page" for package in packages)]
    sources = {name: text for folder in folders for name, text in _sources(folder)}
    modules = {
        name.removesuffix(".js"): _as_address(name, text)
        for name, text in sources.items()
        if name.endswith(".js")
    }
    template = Environment(autoescape=True).from_string(sources["page.html"])
    return template.render(
        title=title,
        entry=entry,
        data=data,
        modules=modules,
        styles=[text for name, text in sources.items() if name.endswith(".css")],
        library=(own / _LIBRARY).read_text("utf-8"),
        server="'self'" if is_served else "",
        # No text can hold its own digest, and the same graph gives the same file.
        nonce=digest(title, data, modules),
    )


def _sources(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: (entry.is_dir(), entry.name)):
        if entry.name.endswith((".html", ".css", ".js")):
            yield prefix + entry.name, entry.read_text("utf-8")
        elif entry.is_dir() and entry.name != "vendor":
            yield from _sources(entry, f"{prefix}{entry.name}/")


def _as_address(name: str, source: str) -> str:
    named = f"{source}\n//# sourceURL={name}"  # For the browser's error messages.
    return f"data:text/javascript;base64,{b64encode(named.encode()).decode()}"
