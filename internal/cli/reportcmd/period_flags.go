package reportcmd

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/pipeline/report"
)

// periodFlags are rtk's flags for listing days, weeks and months.
type periodFlags struct {
	isSet map[report.PeriodKind]*bool
	all   bool
}

func (f *periodFlags) addFlags(flags *pflag.FlagSet) {
	f.isSet = map[report.PeriodKind]*bool{}
	for _, kind := range report.PeriodKinds {
		f.isSet[kind] = flags.BoolP(kind.Key, kind.Key[:1], false, "list each "+kind.Name)
	}
	flags.BoolVarP(&f.all, "all", "a", false, "list days, weeks and months")
}

func (f *periodFlags) listKinds() []report.PeriodKind {
	return slices.DeleteFunc(slices.Clone(report.PeriodKinds), func(kind report.PeriodKind) bool { return !f.all && !*f.isSet[kind] })
}
