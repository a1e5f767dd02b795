package shell

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var longText = strings.Repeat("word é; ", 12)

// scriptFragments has the tokens whose combinations change how quotes and here-documents are parsed.
var scriptFragments = []string{
	"git ", "commit ", "env ", "rtk ", "ls", "cat ", "let ", "case a in ", "for a in b; do ", "done", "esac", "time ",
	" ", " ", "\n", "\n", "; ", " && ", " | ", "&", ">", "<", "=", "A=", "a", "/", "://", "-", "@", "!",
	"'", "'", `"`, `"`, `\`, "`", "#", "$", "$(", `"$(`, "(", ")", "((", "))", "${", "{ ", "}", "[", "[ ", "[[ ", " ]]", "]", " =~ ",
	"<<", "<<EOF", " <<'EOF'\n", " <<EOF\n", ` <<"EOF" `, "<<-EOF\n", "EOF", "\nEOF\n", "\nEOF\n", "\t",
	longText, longText, "'" + longText + "'", `"` + longText + `"`, strings.Repeat("A", 80),
}

func requireSameOutline(t *testing.T, text string) {
	t.Helper()
	expected := parseScript(text, func(text string) string { return text }).buildCommand()
	if actual := parseScript(text, shortenScript).buildCommand(); actual != expected {
		t.Fatalf("%q, shortened to %q: actual %+v, expected %+v", text, shortenScript(text), actual, expected)
	}
}

func TestShortenScriptRemovesBodiesAndQuotedText(t *testing.T) {
	body, edge := strings.Repeat("it's \"$(a)\"\n", 20), strings.Repeat("x", keptEdgeBytes)
	for text, expected := range map[string]string{
		"cat > a <<'EOF' && ls\n" + body + "EOF\ncat <<B\n" + longText + "\nB": "cat > a <<'EOF' && ls\nEOF\ncat <<B\nB",
		"git commit -m \"$(cat <<'EOF'\n" + body + "EOF\n)\"":                  "git commit -m \"$(cat <<'EOF'\nEOF\n)\"",
		"node -e '" + edge + longText + edge + "' && ls":                       "node -e '" + edge + edge + "' && ls",
		`node -e "` + edge + longText + edge + `" && ls`:                       `node -e "` + edge + edge + `" && ls`,
	} {
		if actual := shortenScript(text); actual != expected {
			t.Errorf("shortenScript(%q) = %q, expected %q", text, actual, expected)
		}
		requireSameOutline(t, text)
	}
}

func TestShortenScriptPreservesRandomOutlines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text strings.Builder
		for range 2 + random.IntN(14) {
			text.WriteString(scriptFragments[random.IntN(len(scriptFragments))])
		}
		requireSameOutline(t, text.String())
	}
}

func FuzzShortenScript(f *testing.F) {
	f.Add("cd a && python3 - <<'EOF' | tail\n" + longText + "\nEOF\nls '" + longText + "'")
	f.Add("git commit -m \"$(cat <<EOF\n" + longText + "\nEOF\n)\" && env \"A=" + longText + "\" make")
	f.Fuzz(requireSameOutline)
}

func BenchmarkOutline(b *testing.B) {
	text := "cd api && python3 - <<'EOF'\n" + strings.Repeat("print(line)\n", 100) + "EOF\ngo test ./... 2>&1 | tail -20"
	for b.Loop() {
		Outline(text)
	}
}
