"""Styles and composers, learned from the pieces that are labelled with them."""

IN_STYLE, STYLE, LIKELY_BY = "in_style", "style", "likely_by"
