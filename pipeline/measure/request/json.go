package request

import (
	"bytes"
	"encoding/json"
	"errors"
)

// jsonValue is a valid, undecoded JSON value. It is nil if the value is absent.
type jsonValue = json.RawMessage

// jsonObject has case-sensitive keys, unlike a struct that encoding/json fills.
type jsonObject map[string]jsonValue

// ErrNotArray reports a request whose shape cannot be measured.
var ErrNotArray = errors.New("tools, messages or input is not an array")

func isNull(value jsonValue) bool { return len(value) == 0 || string(value) == "null" }

// decodeObject returns nil unless value is an object.
func decodeObject(value jsonValue) (object jsonObject) {
	_ = json.Unmarshal(value, &object)
	return object
}

// decodeString returns "" unless value is a string.
func decodeString(value jsonValue) (text string) {
	_ = json.Unmarshal(value, &text)
	return text
}

// decodeArray returns no elements for an absent or null value.
func decodeArray(value jsonValue) (elements []jsonValue, err error) {
	if !isNull(value) && json.Unmarshal(value, &elements) != nil {
		return nil, ErrNotArray
	}
	return elements, nil
}

// findFirstKey returns "" unless value is an object with at least one key.
func findFirstKey(value jsonValue) string {
	decoder := json.NewDecoder(bytes.NewReader(value))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return ""
	}
	token, _ := decoder.Token()
	key, _ := token.(string)
	return key
}
