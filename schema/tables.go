package schema

// FormatVersion is the version of the lake's layout and columns. A program
// rejects writes to a lake of a later version.
const FormatVersion = 2

// Tables lists every table of the lake, in the order in which an import merges them.
var Tables = []*Table{
	Retractions, // first, so that a retracted row is removed before its replacement is added
	UsageEvents,
	ToolCalls,
	Messages,
	ContextParts,
	ClientTotals,
	SessionRuns,
	Directories,
	PullRequests,
	RateLimits,
	LoggedBreaks,
	ChannelVerdicts,
	RTKRuns,
	RTKFailures,
	RTKDecisions,
	RTKRecalls,
	CavemanModes,
	CavemanHistory,
	CavemanMemory,
	PrefixMeasurements,
	PrefixTools,
	PrefixParts,
	PrefixSubagents,
	PrefixDeferredTools,
	ResumeAttempts,
	StatementLines,
	SkippedRecords,
}
