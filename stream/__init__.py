"""The server, the wire protocol and the browser code."""
