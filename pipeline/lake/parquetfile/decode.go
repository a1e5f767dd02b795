package parquetfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/tokenlake/tokenlake/schema"
)

// ErrNewerFormat indicates data that a later tokenlake wrote. Rewriting it would
// drop the columns that this version does not know.
var ErrNewerFormat = errors.New("upgrade tokenlake")

// Decode verifies the checksum of a Parquet file and returns its rows. Columns that the file lacks are null.
func Decode(table *schema.Table, data []byte) (rows []schema.Row, err error) {
	if err := verifyChecksum(data); err != nil {
		return nil, err
	}
	defer func() { // arrow-go panics on some corrupt input
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	reader, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	buffers := &columnBuffers{}
	for i := range reader.NumRowGroups() {
		group := reader.RowGroup(i)
		// A key alone takes sixteen bytes, so a larger count indicates corruption and must not be allocated.
		if group.NumRows() > int64(len(data)) {
			return nil, fmt.Errorf("row group %d: row count %d exceeds the file size of %d bytes", i, group.NumRows(), len(data))
		}
		groupRows := table.NewRows(int(group.NumRows()))
		for _, c := range table.Columns {
			index := reader.MetaData().Schema.ColumnIndexByName(c.Name)
			if index < 0 && c.Index == 0 {
				return nil, fmt.Errorf("the key column %s is missing", c.Name)
			} else if index < 0 {
				continue
			}
			chunk, err := group.Column(index)
			if err == nil {
				err = errors.Join(buffers.decodeColumn(chunk, c, groupRows), chunk.Close())
			}
			if err != nil {
				return nil, fmt.Errorf("column %s: %w", c.Name, err)
			}
		}
		rows = append(rows, groupRows...)
	}
	if index := slices.IndexFunc(rows, func(row schema.Row) bool { return row.ID() == schema.ID{} }); index >= 0 {
		return nil, fmt.Errorf("row %d has no key", index)
	}
	return rows, nil
}

// FindMissingColumns returns the names of the columns of table that a valid Parquet file lacks.
func FindMissingColumns(table *schema.Table, data []byte) (missing []string) {
	reader, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	defer reader.Close()
	for _, c := range table.Columns {
		if reader.MetaData().Schema.ColumnIndexByName(c.Name) < 0 {
			missing = append(missing, c.Name)
		}
	}
	return missing
}

// batchSize is the number of rows per call to arrow-go's column readers and writers.
const batchSize = 1024

// columnBuffers holds one batch of a column. It is reused for all columns of a file.
type columnBuffers struct {
	levels [batchSize]int16 // definition levels: 1 for a value, 0 for a null
	texts  [batchSize]parquet.ByteArray
	ints   [batchSize]int64
	floats [batchSize]float64
	bools  [batchSize]bool
}

func (b *columnBuffers) decodeColumn(chunk file.ColumnChunkReader, column *schema.Column, rows []schema.Row) error {
	switch column.Kind {
	case schema.Key:
		var keyErr error
		err := readValues(chunk, rows, b.levels[:], b.texts[:], func(row schema.Row, digits parquet.ByteArray) {
			id := column.KeyCell(row)
			if n, err := hex.Decode(id[:], digits); err != nil || n != len(id) {
				keyErr = errors.New("a key is not 32 hexadecimal digits")
			}
		})
		return errors.Join(err, keyErr)
	case schema.Text:
		var last string // consecutive rows with equal values share one string
		return readValues(chunk, rows, b.levels[:], b.texts[:], func(row schema.Row, text parquet.ByteArray) {
			if last != string(text) {
				last = string(text)
			}
			*column.TextCell(row) = last
		})
	case schema.Timestamp:
		return readValues(chunk, rows, b.levels[:], b.ints[:], func(row schema.Row, value int64) { *column.TimeCell(row) = schema.Time(value) })
	case schema.Int:
		return readValues(chunk, rows, b.levels[:], b.ints[:], func(row schema.Row, value int64) { *column.IntCell(row) = value })
	case schema.Bool:
		return readValues(chunk, rows, b.levels[:], b.bools[:], func(row schema.Row, value bool) { *column.BoolCell(row) = value })
	case schema.OptInt:
		return readValues(chunk, rows, b.levels[:], b.ints[:], func(row schema.Row, value int64) { *column.OptIntCell(row) = schema.Some(value) })
	case schema.OptFloat:
		return readValues(chunk, rows, b.levels[:], b.floats[:], func(row schema.Row, value float64) {
			*column.OptFloatCell(row) = schema.Some(value)
		})
	default:
		return readValues(chunk, rows, b.levels[:], b.bools[:], func(row schema.Row, value bool) { *column.OptBoolCell(row) = schema.Some(value) })
	}
}

// readValues calls setValue for each row whose value in chunk is not null. levels and values are buffers of batchSize elements.
func readValues[T any](chunk file.ColumnChunkReader, rows []schema.Row, levels []int16, values []T, setValue func(schema.Row, T)) error {
	reader, ok := chunk.(interface {
		ReadBatchInPage(size int64, values []T, definitionLevels, repetitionLevels []int16) (int64, int, error)
	})
	if !ok {
		return fmt.Errorf("unexpected physical type %s", chunk.Type())
	}
	isNullable := chunk.Descriptor().MaxDefinitionLevel() > 0
	for len(rows) > 0 {
		rowCount, _, err := reader.ReadBatchInPage(int64(min(batchSize, len(rows))), values, levels, nil)
		if err != nil || rowCount == 0 {
			return errors.Join(fmt.Errorf("the last %d rows have no values", len(rows)), err, chunk.Err())
		}
		valueIndex := 0
		for i, row := range rows[:rowCount] {
			if !isNullable || levels[i] > 0 {
				setValue(row, values[valueIndex])
				valueIndex++
			}
		}
		rows = rows[rowCount:]
	}
	return nil
}
