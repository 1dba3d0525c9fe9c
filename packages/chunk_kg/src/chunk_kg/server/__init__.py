"""The local web app: a page to ask in, and its JSON API."""
