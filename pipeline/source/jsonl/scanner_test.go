package jsonl

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

func TestScannerReturnsEveryLineForAnyBufferSize(t *testing.T) {
	linePattern := regexp.MustCompile(`[^\r\n]*(\r\n|\n|\r)`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aaaaaab\n\r")), 0, 300, -1).Draw(t, "text") + "remainder"
		sink := source.NewDiscardSink(rapid.IntRange(1, 40).Draw(t, "bufferSize"))
		lines := newScanner(iotest.HalfReader(strings.NewReader(text)), sink, newPosition())
		var actual []string
		for line, isTerminated, _ := lines.readLine(); isTerminated; line, isTerminated, _ = lines.readLine() {
			actual = append(actual, string(line))
		}
		expected := linePattern.FindAllString(text, -1)
		if !slices.Equal(actual, expected) {
			t.Fatalf("expected %q, actual %q", expected, actual)
		}
		prefix := strings.Join(expected, "")
		if lines.offset != int64(len(prefix)) || lines.hash.Sum128() != xxh3.HashString128(prefix) {
			t.Fatalf("offset %d or its hash does not match the %d bytes of complete lines", lines.offset, len(prefix))
		}
	})
}

type zeroReader struct{}

func (zeroReader) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestScannerContinuesAfterLineAboveLimit(t *testing.T) {
	longLine := io.LimitReader(zeroReader{}, source.MaxRecordBytes+1000)
	lines := newScanner(io.MultiReader(longLine, strings.NewReader("\nnext\n")), source.NewDiscardSink(source.BufferBytes), newPosition())
	if _, isTerminated, err := lines.readLine(); !isTerminated || !errors.Is(err, source.ErrRecordTooLong) {
		t.Fatalf("long line: isTerminated %v, error %v", isTerminated, err)
	}
	if line, _, err := lines.readLine(); string(line) != "next\n" || lines.offset != source.MaxRecordBytes+1006 {
		t.Errorf("next line: %q, error %v, offset %d", line, err, lines.offset)
	}
}
