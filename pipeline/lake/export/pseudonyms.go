package export

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"

	"github.com/tokenlake/tokenlake/schema"
)

// pseudonymizer maps equal values to equal pseudonyms. Its hash is keyed with the
// lake's secret, which prevents a dictionary attack on a pseudonym.
type pseudonymizer struct{ mac hash.Hash }

func newPseudonymizer(secret []byte) pseudonymizer {
	return pseudonymizer{hmac.New(sha256.New, secret)}
}

// computeHash returns the keyed hash of value. Hashes in different namespaces are unrelated.
func (p pseudonymizer) computeHash(namespace, value string) schema.ID {
	p.mac.Reset()
	p.mac.Write([]byte(namespace + "\x00" + value))
	return schema.ID(p.mac.Sum(nil))
}

func (p pseudonymizer) pseudonymizeText(namespace, text string) string {
	return "hidden-" + p.computeHash(namespace, text).String()[:10]
}

// pseudonymizeName uses one namespace for all vocabularies, so that columns with different policies can be joined.
func (p pseudonymizer) pseudonymizeName(name string) string {
	return p.pseudonymizeText("name", name)
}

// computeShortHash returns a hash for use in a file name.
func (p pseudonymizer) computeShortHash(namespace, value string) string {
	return p.computeHash(namespace, value).String()[:12]
}

// computeLineage returns the identifier that the exports of user from all copies of a lake share.
func (p pseudonymizer) computeLineage(user string) string {
	return p.computeShortHash("owner", user)
}
