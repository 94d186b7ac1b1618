"""`zoo demo`: a page in the browser. `page`, `guard` and `server` need the extra `demo`."""
