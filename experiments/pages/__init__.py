"""The two pages, the report and the live page, and the pictures that both draw."""
