"""Free text in English and Chinese, understood with no language model."""
