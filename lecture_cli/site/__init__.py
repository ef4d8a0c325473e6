"""The website: chapters, exercise pages, slides, handouts and search. `build` is the way in."""
