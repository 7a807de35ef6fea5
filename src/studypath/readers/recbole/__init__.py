"""RecBole's atomic files: tab-separated tables whose headers are `name:type`."""
