package lake

// sourceStateFile holds the encoded freshness.State. It is not a cache: remembered roots cannot be recomputed.
const sourceStateFile = "sources.json"

// ReadSourceState returns the data last passed to WriteSourceState, or nil if there is none.
func (l *Lake) ReadSourceState() ([]byte, error) {
	return readOptionalFile(l.statePath(sourceStateFile))
}

// WriteSourceState replaces the source state atomically.
func (w *Writer) WriteSourceState(data []byte) error {
	return w.files.WriteFile(w.statePath(sourceStateFile), data)
}
