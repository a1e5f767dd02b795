package schema

import (
	"strings"
	"testing"
)

func TestNormalizeRemote(t *testing.T) {
	for url, expected := range map[string]string{
		"https://github.com/Acme/Shop.git":                 "github.com/acme/shop",
		"git@github.com:acme/shop.git":                     "github.com/acme/shop",
		"ssh://git@example.com:2222/acme/shop.git/":        "example.com/acme/shop",
		"https://ann:se/cr@et@example.com/acme/shop":       "example.com/acme/shop",
		"https://example.com/acme/shop.git?access_token=x": "example.com/acme/shop",
		"file:///srv/shop.git":                             "",
		"../shop":                                          "",
		"C:/src/shop":                                      "",
		"ext::ssh -i key example.com %S shop":              "",
	} {
		if actual := NormalizeRemote(url); actual != expected {
			t.Errorf("NormalizeRemote(%q) is %q, expected %q", url, actual, expected)
		}
	}
}

func FuzzNormalizeRemoteOmitsCredentials(f *testing.F) {
	f.Add("ann:se/cret")
	f.Add("token?a=b#c")
	f.Fuzz(func(t *testing.T, credentials string) {
		actual := NormalizeRemote("https://" + credentials + "@example.com/acme/shop.git")
		if actual != "example.com/acme/shop" && (actual != "" || !strings.Contains(credentials, "\n")) {
			t.Errorf("the credentials %q give the remote %q", credentials, actual)
		}
	})
}
