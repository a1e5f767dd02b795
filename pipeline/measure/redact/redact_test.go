package redact

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// abcHash is the start of the SHA-256 test vector for "abc".
const abcHash = "redacted:sha256:ba7816bf8f01"

func TestBody(t *testing.T) {
	hashPattern := regexp.MustCompile(`redacted:(email|key):[0-9a-f]{8}|redacted:(sha256):[0-9a-f]{12}`)
	for body, expected := range map[string]string{
		`{"z": 1.50, "a": "\ud83e <task-description>"}`:             `{"z": 1.50, "a": "\ud83e <task-description>"}`,
		`{"a":[{"session_id" : 7 ,"client_metadata":{"b":["c"]}}]}`: `{"a":[{"session_id" : "sha256" ,"client_metadata":"sha256"}]}`,
		`{"tools":[{"user_id":{"a":"x@y.org"}}],"user_id":"u"}`:     `{"tools":[{"user_id":{"a":"email"}}],"user_id":"sha256"}`,
		`{"x@y.org":"a\nx\u0040y.org\nsk-0123456789"}`:              `{"email":"a\nemail\nkey"}`,
		`["sk-012345678","AKIA0123456789ABCDEF"]`:                   `["sk-012345678","key"]`,
		`{"user_id":"truncated`:                                     `"sha256"`,
	} {
		if actual := hashPattern.ReplaceAllString(string(Body([]byte(body))), "$1$2"); actual != expected {
			t.Errorf("Body(%s): expected %s, actual %s", body, expected, actual)
		}
	}
	if actual := string(Body([]byte(`{"device_id":"abc"}`))); actual != `{"device_id":"`+abcHash+`"}` {
		t.Errorf("expected %s in %s", abcHash, actual)
	}
}

func TestTextHashesEveryCredentialFormat(t *testing.T) {
	for prefix, length := range map[string]int{"sk-": 10, "ghp_": 20, "ghs_": 36, "github_pat_": 20, "AKIA": 16, "xoxb-": 10, "AIza": 20} {
		if actual := Text("=" + prefix + strings.Repeat("A", length)); !strings.HasPrefix(actual, "=redacted:key:") {
			t.Errorf("prefix %s: actual %s", prefix, actual)
		}
	}
}

func TestHeadersAndURL(t *testing.T) {
	actual := Headers(http.Header{"X-Unknown": {"abc"}, "Authorization": {"abc"}, "Accept-Language": {"en"}})
	actual["url"] = URL("/v1?alt=sse&key=abc&monkey=1&Access_Token=abc")
	expected := map[string]string{
		"x-unknown": abcHash, "authorization": abcHash, "accept-language": "en",
		"url": "/v1?alt=sse&key=" + abcHash + "&monkey=1&Access_Token=" + abcHash,
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func FuzzBodyReturnsValidJSON(f *testing.F) {
	f.Add([]byte(`{"user_id":{"a":1e999},"tools":[{"x@y.org":"sk-0123456789"}]} `))
	f.Fuzz(func(t *testing.T, body []byte) {
		if redacted := Body(body); !json.Valid(redacted) {
			t.Errorf("Body(%q) = %q", body, redacted)
		}
	})
}
