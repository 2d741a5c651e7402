"""Names, types, times and ids of columns, for every step of reading."""
