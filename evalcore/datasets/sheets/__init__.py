"""What people add to a sheet around its cases: titles, headers, formats and totals."""
