"""glTF 2, and what is built on it, such as VRM."""
