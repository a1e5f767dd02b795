package sqlv1

// These patterns define the decorations of a model name. SQL applies them to logged names, and package
// prices to the names in price rows. They use only syntax that RE2 and Java share.
const (
	// ModelNamePattern matches every lowercase name without a line break. Its groups are:
	//
	//  1. the provider in a router's prefix, such as openrouter in openrouter/openai/gpt-5;
	//  2. Bedrock's route, such as us or global;
	//  3. Bedrock's vendor, anthropic or openai;
	//  4. the bare name, without those, a Bedrock or Vertex version, or a context size.
	ModelNamePattern = `^(?:([^/:]+)/)?(?:.*/)?(?:(?:([a-z-]+)\.)?(anthropic|openai)\.)?(.*?)(?:-v1|-v\d+:\d+|@.*)?(?:\[1m\])?$`
	// DateSuffixPattern matches the date of a model's snapshot.
	DateSuffixPattern = `-20\d\d-?\d\d-?\d\d`
	// ModelSuffixPattern matches a suffix that is removed from a bare name only if the result has a price:
	// a date, a gateway's reasoning setting, fast mode, or Copilot's context size.
	ModelSuffixPattern = `(?:` + DateSuffixPattern + `|-thinking|-minimal|-low|-medium|-high|-xhigh|-fast|-1m|-1m-internal)`
)
