"""The studio: one page in the browser over a live sensor and a folder. The page only draws what it is sent."""
