"""Tables of joints in any layout."""
