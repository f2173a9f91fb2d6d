// Package api is what clients and the server share: the command table and the wire types.
// The CLI, the palette, the agents' tools and the reference page all derive from the table.
package api

import (
	"context"
	"reflect"
	"slices"

	"pimux/teams"
)

// Who is a set of callers.
type Who uint8

// The callers. A command that an agent runs in its shell counts as Agent, not as Person.
const (
	Person Who = 1 << iota // at the CLI or the UI
	Agent                  // the lead through its tools, or any Pi through the CLI in its shell
	Member                 // a member through its tools
	Bridge                 // the bridge itself

	Anyone = Person | Agent
)

// A Command is one row of the table.
type Command struct {
	// Name is what follows `pimux` on the command line, such as "server stop".
	Name    string
	Summary string
	// Example is a command line for help, where the usage does not say enough.
	Example string
	// Group is the heading under which help lists the command. A command without one is not offered
	// on the command line or in the palette.
	Group string
	Who   Who
	// Local marks a command that only the CLI has, so the server cannot run it.
	Local bool
	// Tool is the name of the agents' tool, or "team:ACTION" for an action of the lead's team tool.
	Tool string
	// Guide replaces Summary in the tool's description.
	Guide string
	// Offer, if set, says which members get the tool.
	Offer func(teams.Member) bool
	// Confirm is the question that the UI asks before it runs the command.
	Confirm string
	// Args is the struct type of the arguments. See Bind for its tags.
	Args reflect.Type
	// Result is the type of the result.
	Result reflect.Type
}

// Refusal is the error for a caller outside Who.
func (c *Command) Refusal() error {
	return Errorf(CodeRefused, "`pimux %s` is not for this caller; an agent must ask the user to run it", c.Name)
}

// A Method is a command with the types of its arguments and its result.
type Method[A, R any] struct{ *Command }

// A Conn runs commands by name. args is a value of the command's Args, and result points to one of its Result.
type Conn interface {
	Call(ctx context.Context, name string, args, result any) error
}

// Call runs the command.
func (m Method[A, R]) Call(ctx context.Context, c Conn, args A) (R, error) {
	var result R
	err := c.Call(ctx, m.Name, args, &result)
	return result, err
}

var table []*Command

func define[A, R any](c Command) Method[A, R] {
	c.Args, c.Result = reflect.TypeFor[A](), reflect.TypeFor[R]()
	table = append(table, &c)
	return Method[A, R]{&c}
}

// Define adds a row from another package, so that it can lie beside its handler. Call it in a variable's declaration.
func Define[A, R any](c Command) Method[A, R] { return define[A, R](c) }

// Commands returns every row of the table.
func Commands() []*Command { return slices.Clone(table) }

// The groups of commands, in the order in which help shows them.
const (
	GroupTeams    = "Run teams"
	GroupBoard    = "Decide and replan"
	GroupSessions = "Look back"
	GroupSetup    = "Set up"
)

// None is the arguments or the result of a command that has none.
type None struct{}
