package schema

// Retractions is the table of keys that a parser has withdrawn. It only grows.
var Retractions = declareTable[Retraction]("retractions", "key that a parser has withdrawn")

// Retraction removes the row with its key from the lake, and prevents any later
// ingest or import from adding that key again.
type Retraction struct {
	ID         ID     `col:"retracted_id" share:"plain" doc:"The withdrawn key. The lake need not ever have held a row with it."`
	OccurredAt Time   `col:"occurred_at" rank:"1" doc:"The time of the record from which the key was derived."`
	TableName  string `col:"table_name" share:"message" doc:"The table to which the key belongs."`
	IngestMetadata
}

// Table implements Record.
func (*Retraction) Table() *Table { return Retractions }

// NewRetraction returns the record that withdraws key from table, within the
// source that emits it. An adapter adds it for the same line or record as the
// replacement row, so that both are published together. The replacement must have another key.
//
// It panics if exports do not keep the keys of table, because the exported
// retraction would disclose the key.
func NewRetraction(table *Table, key ID, occurredAt Time) *Retraction {
	if table.Columns[0].Share != ExportPlain {
		panic("schema: cannot retract a key of " + table.Name + ", which exports pseudonymize")
	}
	return &Retraction{ID: key, OccurredAt: occurredAt, TableName: table.Name}
}

// SkippedRecords is the table of input that could not be used.
var SkippedRecords = declareTable[SkippedRecord]("skipped_records", "line or record that could not be read")

// SkippedRecord identifies invalid input. It has no usable content, so it is the
// only row whose key is derived from a file and line.
type SkippedRecord struct {
	ID     ID     `col:"skip_id" share:"secret" doc:"The key, derived from the file, line and reason."`
	Reason string `col:"reason" share:"message" doc:"The error message, which never quotes the input."`
	IngestMetadata
}

// Table implements Record.
func (*SkippedRecord) Table() *Table { return SkippedRecords }
