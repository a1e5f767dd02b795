package sample

import "strings"

// model holds the rates, in dollars per million tokens, from which a client computes its logged cost.
type model struct {
	name, provider           string
	input, cacheRead, output float64
}

var (
	opus   = &model{"claude-opus-5-5", "anthropic", 4, 0.2, 20}
	sonnet = &model{"claude-sonnet-5-5", "anthropic", 2, 0.1, 10}
	haiku  = &model{"claude-haiku-4-5-20251001", "anthropic", 1, 0.1, 5}
	fable  = &model{"claude-fable-5-2", "anthropic", 8, 0.2, 40}

	gptSol      = &model{"gpt-6.1-sol", "openai", 2, 0.1, 10}
	gptTerra    = &model{"gpt-6.1-terra", "openai", 1, 0.05, 5}
	geminiFlash = &model{"gemini-3.8-flash", "google", 0.75, 0.075, 3.75}
	geminiNeon  = &model{"gemini-4-neon", "google", 3, 0.15, 15}
	glm         = &model{"glm-5.3", "zai", 1.4, 0.26, 4.4}
	kimi        = &model{"kimi-k3", "moonshot", 3, 0.3, 15}
)

func (m *model) computeCost(t Tokens) float64 {
	input := float64(t.Input) + 1.25*float64(t.CacheWrite5m+t.CacheWriteUnknown) + 2*float64(t.CacheWrite1h)
	return (input*m.input + float64(t.CacheRead)*m.cacheRead + float64(t.Output)*m.output) / 1e6
}

// command is a template of a shell command. rtk is the label that rtk's hook assigns,
// or "" if rtk has no filter for it.
type command struct{ template, rtk string }

type project struct {
	name, extension string
	branches        []string
	commands        []command
}

func (p *project) getDirectory() string { return "/home/dev/" + p.name }

// getSlug returns the project's directory as agents encode it in a directory name.
func (p *project) getSlug() string { return strings.ReplaceAll(p.getDirectory(), "/", "-") }

var projects = []*project{
	{"shop-api", ".go", []string{"main", "feat/coupons", "fix/refund-rounding", "feat/webhooks"}, []command{
		{"go test ./internal/¤/... -run Test_§", "go test"}, {"go build ./...", "go build"},
		{"go vet ./internal/¤ && go test -race ./internal/¤", "go vet"}, {"gofmt -l internal/¤", ""},
	}},
	{"storefront", ".tsx", []string{"main", "feat/checkout-form", "fix/cart-badge"}, []command{
		{"npx vitest run src/¤", "vitest"}, {"npm run build 2>&1 | tail -№", "npm"},
		{"npx tsc --noEmit", "tsc"}, {"node scripts/§-¤.mjs --limit №", ""},
	}},
	{"data-pipeline", ".py", []string{"main", "feat/daily-rollup", "fix/late-events"}, []command{
		{"pytest -q tests/test_¤.py -k §", "pytest"}, {"ruff check src/¤", "ruff"},
		{"python3 - <<'EOF'\nimport json\nprint(json.load(open(\"¤.json\"))[\"¤\"][:№])\nEOF", ""},
	}},
	{"billing", ".rs", []string{"main", "feat/proration"}, []command{
		{"cargo test ¤::§", "cargo test"}, {"cargo clippy --all-targets", "cargo clippy"},
		{"sqlite3 dev.db \"select count(*) from ¤ where id > №\"", ""},
	}},
	{"infra", ".tf", []string{"main", "chore/upgrade-cluster"}, []command{
		{"kubectl logs deploy/¤ --tail=№", "kubectl"}, {"docker ps --filter name=¤", "docker"},
		{"./scripts/§.sh ¤ --dry-run", ""},
	}},
}

var commonCommands = []command{
	{"git status --short", "git status"}, {"git diff HEAD~1 -- src/¤", "git diff"},
	{"rg -n \"§_¤\" src | head -№", "rg"}, {"ls -la src/¤", "ls"},
	{"sed -n '1,№p' docs/¤.md", ""}, {"git log --oneline -№", "git log"},
	{"git add -A && git commit -m \"§ the ¤ before the ¤\"", "git add"},
	{"grep -rn '¤' --include='*.md' .", "grep"}, {"cat config/¤.yaml", "read"},
	{"mkdir -p tmp/¶; cp config/¤.yaml tmp/", ""}, {"find . -name '*¤*' -not -path './.git/*'", "find"},
	{"gh pr view № --json title,body", "gh"}, {"jq '.¤[] | .id' fixtures/¤.json", ""},
}

var mcpTools = []string{"mcp__github__get_pull_request", "mcp__postgres__query", "mcp__github__search_issues", "mcp__playwright__browser_snapshot"}

// subagentType is a type of subagent. If model is nil, the subagent uses its parent's.
type subagentType struct {
	name  string
	model *model
}

var subagentTypes = []subagentType{{"Explore", haiku}, {"general-purpose", nil}, {"Plan", nil}, {"code-reviewer", sonnet}}
