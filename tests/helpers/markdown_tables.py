def parse_table_rows(output):
    """Map the first cell of each Markdown table row in `output` to the row's other cells."""
    rows = [line.strip("|").split("|") for line in output.splitlines() if line.startswith("| ")]
    return {label.strip(): [cell.strip() for cell in cells] for label, *cells in rows}
