package request

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// measureJSON returns JavaScript's JSON.stringify(value).length, or 0 for null. That is the unit
// of the pack format. Re-encoding value in Go would escape other characters and lose unpaired surrogates.
func measureJSON(value jsonValue) int64 {
	if isNull(value) {
		return 0
	}
	var total int
	for rest := []byte(value); len(rest) > 0; {
		inputLength, outputLength := 1, 1
		switch c := rest[0]; {
		case c <= ' ':
			outputLength = 0
		case c == '"':
			inputLength, outputLength = measureString(rest)
		case c == '-' || '0' <= c && c <= '9':
			inputLength, outputLength = measureNumber(rest)
		}
		total, rest = total+outputLength, rest[inputLength:]
	}
	return int64(total)
}

// measureArray returns the size of the array of items, or 0 if items is empty.
func measureArray(items []jsonValue) int64 {
	if len(items) == 0 {
		return 0
	}
	total := int64(len(items)) + 1 // the brackets and commas
	for _, item := range items {
		if isNull(item) {
			total += int64(len("null"))
		}
		total += measureJSON(item)
	}
	return total
}

func measureNumber(text []byte) (inputLength, outputLength int) {
	inputLength = len(text) - len(bytes.TrimLeft(text, "+-.0123456789Ee"))
	number, _ := strconv.ParseFloat(string(text[:inputLength]), 64) // overflow yields an infinity
	if number == 0 {
		return inputLength, 1 // -0 is written as 0
	}
	shortest, err := json.Marshal(number)
	if err != nil {
		return inputLength, len("null")
	}
	return inputLength, len(shortest)
}

func measureString(text []byte) (inputLength, outputLength int) {
	for inputLength, outputLength = 1, 2; text[inputLength] != '"'; {
		char, width := decodeChar(text[inputLength:])
		inputLength += width
		outputLength += measureChar(char)
	}
	return inputLength + 1, outputLength
}

// measureText returns the size of text inside a JSON string, without the quotes.
func measureText(text string) (size int64) {
	for _, char := range text {
		size += int64(measureChar(char))
	}
	return size
}

func measureChar(char rune) int {
	switch {
	case strings.ContainsRune("\"\\\b\f\n\r\t", char):
		return len(`\n`)
	case char < ' ' || utf16.IsSurrogate(char):
		return len(`\u0000`)
	default:
		return utf16.RuneLen(char)
	}
}

// decodeChar decodes one character of a JSON string. An unpaired surrogate is returned unchanged.
func decodeChar(text []byte) (char rune, width int) {
	switch {
	case text[0] != '\\':
		return utf8.DecodeRune(text)
	case text[1] == '/':
		return '/', 2
	case text[1] != 'u':
		return '\\', 2 // every other short escape has the same length as this one
	}
	char = parseCodeUnit(text)
	if bytes.HasPrefix(text[6:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(char, parseCodeUnit(text[6:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return char, 6
}

func parseCodeUnit(escape []byte) rune {
	unit, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // valid JSON has four digits here
	return rune(unit)
}
