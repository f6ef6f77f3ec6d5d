"""Display classes. matplotlib is imported only when a display is plotted."""
