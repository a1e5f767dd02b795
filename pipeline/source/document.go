package source

import (
	"bytes"
	"context"
	"errors"
	"io"
)

// NewDocumentReader returns the ReadFunc for files that contain one record, and
// are read completely whenever they change. An error from parse is stored as the
// file's skip reason, so it must not quote data.
func NewDocumentReader(parse func(file File, data []byte, out *Sink) error) ReadFunc {
	return func(ctx context.Context, file File, _ []byte, out *Sink) ([]byte, error) {
		if file.Size > BufferBytes {
			defer out.ReserveLargeRecord()()
		}
		data, err := ReadFile(ctx, file, out)
		if errors.Is(err, ErrRecordTooLong) {
			out.Skip(err)
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if len(data) > 0 {
			if err := parse(file, data, out); err != nil {
				out.Skip(err)
			}
		}
		return nil, nil
	}
}

// ReadFile returns the decompressed contents of file, trimmed by TrimRecord.
func ReadFile(ctx context.Context, file File, out *Sink) ([]byte, error) {
	if file.Size > MaxRecordBytes {
		return nil, ErrRecordTooLong
	}
	f, err := OpenFile(file.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	contents, err := OpenDecompressor(ctx, f, out)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	data := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(contents, MaxRecordBytes+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxRecordBytes {
		return nil, ErrRecordTooLong
	}
	return TrimRecord(data.Bytes()), nil
}
