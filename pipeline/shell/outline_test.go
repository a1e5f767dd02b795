package shell_test

import (
	"encoding/csv"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/shell"
)

var outlineCases = []struct{ script, name, segments string }{
	{"", "", ""},
	{"git status", "git status", "git status"},
	{"git SECRET", "git", "git _"},
	{"git -C SECRET --git-dir=SECRET --no-pager log -5", "git log", "git log _"},
	{`git add -A; git commit -m "a && SECRET; b";`, "git add", "git add _; git commit _"},
	{"cd SECRET && RTK_DISABLED=1 go vet ./...", "go vet", "cd _; RTK_DISABLED go vet _"},
	{"cd SECRET && \\\n  make || exit", "make", "cd _; make; exit"},
	{"cd SECRET\nls -la", "ls", "cd _"},
	{"cd SECRET && echo SECRET", "echo", "cd _; echo _"},
	{"sleep 1 & ls", "ls", "sleep _"},
	{`grep "a|SECRET" src | head -5 && ls`, "grep", "grep _"},
	{"echo $((1+2)) && ls", "ls", "echo _"},
	{"cd a && python3 - <<'EOF'\nSECRET; SECRET\nEOF", "python3", "cd _"},
	{"git add . && git commit -m \"$(cat <<'EOF'\nSECRET\nEOF\n)\"", "git add", "git add _; git commit _"},
	{`CI=SECRET OPTS="a SECRET" npx vitest run`, "vitest", "env npx vitest _"},
	{`sudo env A="b SECRET" RTK_DISABLED=1 /usr/bin/ls`, "ls", "RTK_DISABLED ls"},
	{"sudo -u SECRET ls", "sudo", "sudo _"},
	{"lower=SECRET git status", "git status", "env _"},
	{"timeout 60 go test", "go test", "env _"},
	{"TOKEN=SECRET", "", "env _"},
	{"rtk git diff", "git diff", "rtk git diff"},
	{"LANG=C rtk -v git status", "git status", "env rtk git status"},
	{"rtk proxy git log -20", "git log", "rtk proxy git log _"},
	{"rtk --version", "rtk", "rtk _"},
	{"npm run SECRET", "npm run", "npm run _"},
	{"pnpm --filter SECRET exec tsc", "tsc", "pnpm exec tsc"},
	{"python3.12 -m pytest -q", "pytest", "python3.12 -m pytest _"},
	{"python3 -m SECRET", "python3", "python3 _"},
	{"docker compose ps", "docker compose ps", "docker compose ps"},
	{"./mvnw -q clean install", "mvnw install", "mvnw install"},
	{"cat > SECRET", "cat", "cat _ >"},
	{"cat SECRET 2>/dev/null", "cat", "cat _"},
	{"for f in SECRET; do wc $f; ls; done", "wc", "_; _; ls; _"},
	{`"$HOME/bin/tool" SECRET`, "tool", "tool _"},
	{"$SECRET a", "", "_"},
	{"AKIAIOSFODNN7EXAMPLE", "", "_"},
	{"sk-live-8f3a92c1", "", "_"},
	{"https://example.com/hidden", "", "_"},
	{`A="$(((for a in b; do  time `, "", "_"}, // the parser panics
	{"cd a && git commit -m 'SECRET", "git commit", "cd _; git commit _"},
	{"git commit -m fix(SECRET): b", "git commit", "git commit _"},
}

func TestOutline(t *testing.T) {
	for _, expected := range outlineCases {
		actual := shell.Outline(expected.script)
		if name := strings.TrimSpace(actual.Program + " " + actual.Subcommand); name != expected.name || actual.Segments != expected.segments {
			t.Errorf("Outline(%q) = %q, %q; expected %q, %q", expected.script, name, actual.Segments, expected.name, expected.segments)
		}
	}
}

func TestHookSegments(t *testing.T) {
	for script, expected := range map[string]string{
		"cd a && echo b && go vet ./... 2>/dev/null": "go vet _",
		"cd a":                                   "_",
		"(cd a && time make); sed -n 1p b":       "make; sed _",
		"lower=1 timeout 300 cargo test":         "cargo test",
		"RTK_DISABLED=1 git log":                 "RTK_DISABLED git log",
		"make\nls":                               "make; _",
		"rtk test make":                          "rtk test _",
		"sudo docker ps; ls":                     "_; ls",
		"gh pr list --json=number; gh pr view":   "_; gh pr _",
		"cat -A a; cat -n a; head -c 9 a":        "_; cat _; _",
		"git log 2>&1 | tail -n 9 | head -c 90":  "git log _ |",
		"git log | grep feat && ls":              "| grep _; ls",
		"git log | grep feat | wc -l":            "| wc _",
		"git log | grep feat | head":             "_",
		"for f in a b; do wc $f; done":           "_",
		"ls; git diff > out.txt":                 "_",
		`ls; git show "$(git rev-parse HEAD)"`:   "_",
		"grep '$(a)' b":                          "grep _",
		"git status && python3 <<EOF\npass\nEOF": "_",
	} {
		if actual := shell.Outline(script).HookSegments; actual != expected {
			t.Errorf("Outline(%q).HookSegments = %q, expected %q", script, actual, expected)
		}
	}
}

func TestOutlineOfOversizedScripts(t *testing.T) {
	for _, filler := range []string{"(", "$(", "{ ", "a|", "a&&", "a;", "${a:-", "$((", `"$(`, "if ", "''", "<<A\n"} {
		actual := shell.Outline("make all; " + strings.Repeat(filler, 1<<16))
		if filler != "a|" && filler != "if " && actual.Program != "make" || max(len(actual.Segments), len(actual.HookSegments)) > 1024 {
			t.Errorf("repeated %q: actual %+v", filler, actual)
		}
	}
	actual := shell.Outline("cd a && python3 <<EOF\n" + strings.Repeat("print(1)\n", 1<<16) + "EOF")
	if actual.Program != "python3" || actual.Segments != "cd _" {
		t.Errorf("long here-document: actual %+v", actual)
	}
}

func TestRunsRTK(t *testing.T) {
	for script, expected := range map[string]bool{
		"rtk ls": true, "rtk git log": true, "cd a\nA=1 /opt/rtk ls": true, "cat a | rtk grep b": true,
		"rtk proxy ls": false, "echo rtk ls": false, "rtk": false, "ls": false,
	} {
		if actual := shell.RunsRTK(script); actual != expected {
			t.Errorf("RunsRTK(%q) = %v", script, actual)
		}
	}
}

func TestParseUnquoted(t *testing.T) {
	for line, expected := range map[string]string{
		"rtk git commit -m it's (done)": "git commit", "rtk proxy curl x": "curl ", "env A=two words ls": " ", "": " ",
		"rtk proxy /home/robin/secret project/run.sh x": " ", `C:\Acme merger plans\build.exe`: " ", "./my secret/run": " ",
		"/usr/bin/git diff src/a": "git diff", "./run.sh --out a/b": "run.sh ", "./run.sh ./a/b": "run.sh ", "cat a b/c": "cat ",
		"./mvnw verify app/core": "mvnw verify", "tools/pytest tests/unit": "pytest ",
	} {
		if program, subcommand := shell.ParseUnquoted(line); program+" "+subcommand != expected {
			t.Errorf("ParseUnquoted(%q) = %q, %q; expected %q", line, program, subcommand, expected)
		}
	}
}

// SQL can match a rule only if the outline keeps the rule's words.
func TestVocabularyCoversRules(t *testing.T) {
	data, err := os.ReadFile("../../sql/v1/data/rtk_commands.csv")
	if err != nil {
		t.Fatal(err)
	}
	rules, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules[1:] {
		for launcher := range strings.SplitSeq("|"+strings.ReplaceAll(rule[6], "*", "12"), "|") {
			for command := range strings.SplitSeq(rule[0], "|") {
				for subcommand := range strings.SplitSeq(rule[1], "|") {
					script := strings.TrimSpace(launcher + " " + command + " " + subcommand)
					if actual := shell.Outline(script).Segments; actual != script {
						t.Errorf("%q is outlined as %q", script, actual)
					}
				}
			}
		}
	}
}

func FuzzOutline(f *testing.F) {
	for _, seed := range outlineCases {
		f.Add(seed.script)
	}
	allowedPattern := regexp.MustCompile(`^[\w.+;>| -]*$`)
	f.Fuzz(func(t *testing.T, script string) {
		actual := shell.Outline(script)
		if text := actual.Program + actual.Subcommand + actual.Segments + actual.HookSegments; !allowedPattern.MatchString(text) {
			t.Errorf("unexpected characters in %+v", actual)
		}
		quoted := "'x" + strings.ReplaceAll(script, "'", `'\''`) + "'"
		if actual := shell.Outline("A=" + quoted + " curl " + quoted); actual.Segments != "env curl _" && actual.Segments != "env _" && actual.Segments != "_" {
			t.Errorf("an argument leaked into %+v", actual)
		}
	})
}
