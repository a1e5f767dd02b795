package source

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// TextBytes returns len(r.Text()) without decoding the text.
//
// Tool output is most of a log, and has an escape on each of its lines. Nearly all
// escapes are two bytes that decode to one, so TextBytes counts the backslashes
// and then corrects for the other escapes.
func (r Raw) TextBytes() int64 {
	if !r.IsString() {
		return 0
	}
	rest := r[1 : len(r)-1]
	size := len(rest) - bytes.Count(rest, []byte(`\`))
	if size == len(rest) {
		return int64(size)
	}
	for {
		rest = skipShortEscapes(rest)
		switch {
		case len(rest) < 2:
			return int64(size)
		case rest[1] == '\\':
			size, rest = size+1, rest[2:] // the second backslash is text
		case len(rest) >= 6:
			size, rest = size-5+countEscapedBytes(rest[2:6]), rest[6:]
		default:
			return int64(size)
		}
	}
}

// skipShortEscapes returns text from its first \\ or \u, or fewer than two bytes if there is none.
func skipShortEscapes(text []byte) []byte {
	for len(text) > 16 && findLongEscapes((*[9]byte)(text))|findLongEscapes((*[9]byte)(text[8:])) == 0 {
		text = text[16:]
	}
	for len(text) >= 2 && (text[0] != '\\' || text[1] != '\\' && text[1] != 'u') {
		text = text[1:]
	}
	return text
}

// findLongEscapes tests eight pairs of bytes at once, and is zero if none is \\ or \u.
func findLongEscapes(text *[9]byte) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// A byte of either difference is zero where its pair matches.
	first, second := binary.LittleEndian.Uint64(text[:])^'\\'*ones, binary.LittleEndian.Uint64(text[1:])
	slash, unit := first|(second^'\\'*ones), first|(second^'u'*ones)
	return ((slash-ones)&^slash | (unit-ones)&^unit) & highs
}

// countEscapedBytes returns the UTF-8 size of the code unit with these hex digits.
func countEscapedBytes(digits []byte) int {
	unit, _ := strconv.ParseUint(string(digits), 16, 16) // an invalid escape counts as one byte
	if utf16.IsSurrogate(rune(unit)) {
		return 2 // half of a four-byte character
	}
	return utf8.RuneLen(rune(unit))
}
