package api

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var flagShape = regexp.MustCompile(`(?s)^--?[A-Za-z][\w-]*(=.*)?$`)

// SeparateText puts the words behind a "--" if one of them starts with a dash and cannot be a flag,
// such as "- fix the parser" or "--force is ignored". Otherwise it changes nothing.
func SeparateText(flags *pflag.FlagSet, args []string) []string {
	var options, words []string
	needed := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			words = append(words, args[i+1:]...)
			i = len(args)
		case !flagShape.MatchString(arg):
			words = append(words, arg)
			needed = needed || len(arg) > 1 && arg[0] == '-'
		case takesNext(flags, arg) && i+1 == len(args):
			return args // the parser says that the value is missing
		case takesNext(flags, arg):
			options = append(options, arg, args[i+1])
			i++
		default:
			options = append(options, arg)
		}
	}
	if !needed {
		return args
	}
	return slices.Concat(options, []string{"--"}, words)
}

func takesNext(flags *pflag.FlagSet, arg string) bool {
	flag := flags.Lookup(strings.TrimPrefix(arg, "--"))
	if len(arg) == 2 {
		flag = flags.ShorthandLookup(arg[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}
