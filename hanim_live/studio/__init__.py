"""The server side of the studio page. Each of the page's sockets is answered by a process of its own."""
