package report

// MapRows converts each row. It never returns nil, so that JSON shows an empty list.
func MapRows[T, U any](rows []T, convert func(T) U) []U {
	converted := make([]U, len(rows))
	for i, row := range rows {
		converted[i] = convert(row)
	}
	return converted
}

// LimitRows returns the first limit rows, or all rows if limit is 0.
func LimitRows[T any](rows []T, limit uint) []T {
	if limit == 0 || limit > uint(len(rows)) {
		return rows
	}
	return rows[:limit]
}
