// Package parquetfile converts between the rows of a table and a Parquet file with an embedded checksum.
package parquetfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	pqschema "github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/tokenlake/tokenlake/schema"
)

// dataPageBytes is the size at which a page ends, after the current batch. It keeps a page of keys
// within one zstd block of 64 KiB; for a larger input, each encoder allocates 8 MiB of history.
const dataPageBytes = 24 << 10

// Encode returns a Parquet file of the rows. It feeds arrow-go's column writers
// directly, since building Arrow arrays first would copy every cell twice.
func Encode(table *schema.Table, rows []schema.Row) ([]byte, error) {
	root, properties, err := buildSchema(table)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, 48*len(rows)+8<<10))
	writer, err := file.NewParquetWriterWithError(out, root, file.WithWriterProps(properties))
	if err != nil {
		return nil, err
	}
	group, err := writer.AppendRowGroupChecked()
	if err != nil {
		return nil, err
	}
	buffers := &columnBuffers{}
	for _, column := range table.Columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return nil, err
		}
		if err := errors.Join(buffers.encodeColumn(chunk, column, rows), chunk.Close()); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	if err := errors.Join(group.Close(), writer.Close()); err != nil {
		return nil, err
	}
	return insertChecksum(out.Bytes()), nil
}

func (b *columnBuffers) encodeColumn(chunk file.ColumnChunkWriter, column *schema.Column, rows []schema.Row) error {
	switch column.Kind {
	case schema.Key:
		digits := make([]byte, 0, len(rows)*hex.EncodedLen(len(schema.ID{})))
		return writeValues(chunk, rows, b.levels[:0], b.texts[:0], func(row schema.Row) (parquet.ByteArray, bool) {
			id := column.KeyCell(row)
			digits = hex.AppendEncode(digits[len(digits):], id[:])
			return digits, *id != schema.ID{}
		})
	case schema.Text:
		last := parquet.ByteArray{} // consecutive rows with equal values share one copy
		return writeValues(chunk, rows, b.levels[:0], b.texts[:0], func(row schema.Row) (parquet.ByteArray, bool) {
			text := *column.TextCell(row)
			if text != "" && text != string(last) {
				last = parquet.ByteArray(text)
			}
			return last, text != ""
		})
	case schema.Timestamp:
		return writeValues(chunk, rows, b.levels[:0], b.ints[:0], func(row schema.Row) (int64, bool) {
			instant := *column.TimeCell(row)
			return int64(instant), instant != 0
		})
	case schema.Int:
		return writeValues(chunk, rows, b.levels[:0], b.ints[:0], func(row schema.Row) (int64, bool) { return *column.IntCell(row), true })
	case schema.Bool:
		return writeValues(chunk, rows, b.levels[:0], b.bools[:0], func(row schema.Row) (bool, bool) { return *column.BoolCell(row), true })
	case schema.OptInt:
		return writeValues(chunk, rows, b.levels[:0], b.ints[:0], func(row schema.Row) (int64, bool) { return column.OptIntCell(row).Get() })
	case schema.OptFloat:
		return writeValues(chunk, rows, b.levels[:0], b.floats[:0], func(row schema.Row) (float64, bool) { return column.OptFloatCell(row).Get() })
	default:
		return writeValues(chunk, rows, b.levels[:0], b.bools[:0], func(row schema.Row) (bool, bool) { return column.OptBoolCell(row).Get() })
	}
}

// writeValues writes getValue of each row to chunk. levels and values are empty buffers.
func writeValues[T any](chunk file.ColumnChunkWriter, rows []schema.Row, levels []int16, values []T, getValue func(schema.Row) (value T, isValid bool)) error {
	writer := chunk.(interface {
		WriteBatch(values []T, definitionLevels, repetitionLevels []int16) (int64, error)
	})
	for batch := range slices.Chunk(rows, batchSize) {
		levels, values = levels[:0], values[:0]
		for _, row := range batch {
			if value, isValid := getValue(row); isValid {
				levels, values = append(levels, 1), append(values, value)
			} else {
				levels = append(levels, 0)
			}
		}
		if _, err := writer.WriteBatch(values, levels, nil); err != nil {
			return err
		}
	}
	return nil
}

func buildSchema(table *schema.Table) (*pqschema.GroupNode, *parquet.WriterProperties, error) {
	properties := []parquet.WriterProperty{
		parquet.WithBatchSize(batchSize), parquet.WithDataPageSize(dataPageBytes),
	}
	var fields pqschema.FieldList
	for _, c := range table.Columns {
		logical, physical := getParquetTypes(c.Kind)
		repetition := parquet.Repetitions.Optional
		if c.Kind == schema.Int || c.Kind == schema.Bool {
			repetition = parquet.Repetitions.Required
		}
		field, err := pqschema.NewPrimitiveNodeLogical(c.Name, repetition, logical, physical, -1, -1)
		if err != nil {
			return nil, nil, err
		}
		fields = append(fields, field)
		switch physical {
		case parquet.Types.Int64: // compression would gain little on this encoding
			properties = append(properties, parquet.WithEncodingFor(c.Name, parquet.Encodings.DeltaBinaryPacked))
		case parquet.Types.ByteArray, parquet.Types.Double:
			properties = append(properties, parquet.WithCompressionFor(c.Name, compress.Codecs.Zstd), parquet.WithCompressionLevelFor(c.Name, 1))
		}
		properties = append(properties,
			parquet.WithDictionaryFor(c.Name, c.Kind == schema.Text),
			parquet.WithStatsFor(c.Name, c.Kind == schema.Timestamp)) // queries skip files by these
	}
	root, err := pqschema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	return root, parquet.NewWriterProperties(properties...), err
}

func getParquetTypes(kind schema.Kind) (pqschema.LogicalType, parquet.Type) {
	switch kind {
	case schema.Key, schema.Text:
		return pqschema.StringLogicalType{}, parquet.Types.ByteArray
	case schema.Timestamp:
		return pqschema.NewTimestampLogicalType(true, pqschema.TimeUnitMicros), parquet.Types.Int64
	case schema.Bool, schema.OptBool:
		return pqschema.NoLogicalType{}, parquet.Types.Boolean
	case schema.OptFloat:
		return pqschema.NoLogicalType{}, parquet.Types.Double
	default:
		return pqschema.NoLogicalType{}, parquet.Types.Int64
	}
}
