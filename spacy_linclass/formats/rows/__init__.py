"""Tables, workbooks and JSON, as named rows."""
