package api

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"pimux/sessions/toolargs"
	"pimux/teams"
)

// This file holds what models are told about commands. Users pay for these words on every turn.

// TeamTool is the lead's tool for everything that has no tool of its own.
const TeamTool = "team"

// The arguments of TeamTool that are no command's.
const (
	actionKey = "action"
	// moreKey holds arguments that the tool does not declare. A local model can send no others than those declared.
	moreKey = "more"
)

// dailyActions are those whose arguments TeamTool declares. ToolHelp describes the rest.
var dailyActions = []string{"help", "list", "get", "run", "parallel", "respond", "cancel", "resume", "retry", "explain", "diff", "task.create"}

// dailyOptions are those of Launching that the tools declare.
var dailyOptions = []string{"background", "worktree", "review", "verify", "model"}

// ToolHelp describes an action or a tool in full.
var ToolHelp = define[ToolHelpArgs, Reply](Command{
	Name: "tool help", Who: Agent, Tool: "team:help", Summary: "all arguments of an action",
})

// ToolHelpArgs are the arguments of ToolHelp.
type ToolHelpArgs struct {
	Name string `json:"name,omitempty" jsonschema:"an action or a tool; without it, every action in a line"`
}

// Action is the command's name as an action of TeamTool, or empty.
func (c *Command) Action() string {
	if action, ok := strings.CutPrefix(c.Tool, TeamTool+":"); ok {
		return action
	}
	return ""
}

// MemberCommands returns the commands that a member has as tools.
func MemberCommands(m teams.Member) []*Command {
	return slices.DeleteFunc(Commands(), func(c *Command) bool {
		return c.Tool == "" || c.Who&Member == 0 || c.Offer != nil && !c.Offer(m)
	})
}

// LeadCommands returns the commands that the lead has as tools or as actions.
func LeadCommands() []*Command {
	return slices.DeleteFunc(Commands(), func(c *Command) bool { return c.Tool == "" || c.Who&Agent == 0 })
}

// Tools describes commands to a model.
func Tools(commands []*Command) ([]Tool, error) {
	var tools []Tool
	var actions []*Command
	for _, c := range commands {
		if c.Action() != "" {
			actions = append(actions, c)
			continue
		}
		schema, err := c.declaredSchema()
		if err != nil {
			return nil, err
		}
		tools = append(tools, Tool{Name: c.Tool, Description: c.guide(), Parameters: schema})
	}
	if len(actions) == 0 {
		return tools, nil
	}
	team, err := teamTool(actions)
	return append(tools, team), err
}

func (c *Command) guide() string { return cmp.Or(c.Guide, c.Summary) }

// teamTool gives each daily action a line, and declares their arguments together.
func teamTool(actions []*Command) (Tool, error) {
	all := &jsonschema.Schema{Type: "object", Required: []string{actionKey}, Properties: map[string]*jsonschema.Schema{}}
	declare := func(key string, property *jsonschema.Schema) {
		if all.Properties[key] == nil {
			all.Properties[key] = property
			all.PropertyOrder = append(all.PropertyOrder, key)
		}
	}
	declare(actionKey, &jsonschema.Schema{Type: "string"})
	var daily, others []string
	for _, c := range actions {
		if !slices.Contains(dailyActions, c.Action()) {
			others = append(others, c.Action()+": "+c.guide())
			continue
		}
		schema, err := c.declaredSchema()
		if err != nil {
			return Tool{}, err
		}
		daily = append(daily, c.signature(schema))
		for _, key := range schema.PropertyOrder {
			declare(key, &jsonschema.Schema{Type: schema.Properties[key].Type, Items: schema.Properties[key].Items})
		}
	}
	all.Properties["verify"].Description = "shell commands that must pass"
	declare(moreKey, &jsonschema.Schema{Type: "string", Description: "any other arguments, as a JSON object"})
	description := fmt.Sprintf("More about teams. Only the user can merge, approve or raise a budget. Actions:\n%s\nSee help for: %s",
		strings.Join(daily, "\n"), strings.Join(others, "; "))
	return Tool{Name: TeamTool, Description: description, Parameters: all}, nil
}

func (c *Command) signature(schema *jsonschema.Schema) string {
	return fmt.Sprintf("%s(%s): %s", cmp.Or(c.Action(), c.Tool), strings.Join(toolargs.Keys(schema), ","), c.guide())
}

// forModel rewords the help of the command line, which speaks to a person and of flags.
var forModel = strings.NewReplacer("you approve", "the user approves", "you decide", "the user decides", "; may be repeated", "")

// DescribeTool is the answer of ToolHelp.
func DescribeTool(name string) (string, error) {
	commands := LeadCommands()
	if name == "" {
		return listActions(commands)
	}
	c := findTool(commands, name)
	if c == nil {
		c = findTool(commands, TeamTool+":"+name)
	}
	if c == nil {
		return "", unknownAction(commands, name)
	}
	schema, err := c.schema()
	if err != nil {
		return "", err
	}
	lines := []string{cmp.Or(c.Action(), c.Tool) + ": " + forModel.Replace(c.Summary)}
	for i, key := range toolargs.Keys(schema) {
		property := schema.Properties[schema.PropertyOrder[i]]
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("- %s (%s): %s", key, describeType(property), forModel.Replace(property.Description)), ": "))
	}
	if c.Action() != "" && len(schema.Properties) > 0 {
		lines = append(lines, fmt.Sprintf("Give these beside %s. Those that the tool does not declare may go into %s, as a JSON object.", actionKey, moreKey))
	}
	return strings.Join(lines, "\n"), nil
}

func listActions(commands []*Command) (string, error) {
	var lines []string
	for _, c := range commands {
		if c.Action() == "" {
			continue
		}
		schema, err := c.declaredSchema()
		if err != nil {
			return "", err
		}
		lines = append(lines, c.signature(schema))
	}
	return strings.Join(lines, "\n") + "\nWith a name, help gives that action's types and further options.", nil
}

func describeType(schema *jsonschema.Schema) string {
	switch {
	case len(schema.Enum) > 0:
		return "one of " + strings.Trim(fmt.Sprint(schema.Enum), "[]")
	case schema.Type == "array":
		return "list of " + describeType(schema.Items)
	case schema.Type == "object":
		return "{" + strings.Join(toolargs.Keys(schema), ", ") + "}"
	}
	return cmp.Or(schema.Format, schema.Type)
}

// schema has every argument that a model may give. A field's `tool` tag says more:
//
//	"-"       it is for people only
//	"option"  it is accepted, and only help names it, unless it is among dailyOptions
func (c *Command) schema() (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(c.Args, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[Duration](): {Type: "string", Format: toolargs.DurationFormat}},
	})
	if err != nil {
		return nil, fmt.Errorf("the arguments of %s: %w", c.Name, err)
	}
	refine(schema, c.Args)
	return schema, nil
}

// refine applies the tags of a type's fields. It also drops what some providers reject and the server checks
// anyway: nullable types, and the ban on other keys.
func refine(schema *jsonschema.Schema, t reflect.Type) {
	if n := len(schema.Types); n > 0 {
		schema.Type = schema.Types[n-1]
		schema.Types = nil
	}
	schema.AdditionalProperties = nil
	if t.Kind() == reflect.Slice && schema.Items != nil {
		refine(schema.Items, t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for _, field := range reflect.VisibleFields(t) {
		key := jsonName(field)
		property := schema.Properties[key]
		if property == nil {
			continue
		}
		if field.Tag.Get("tool") == "-" {
			removeProperty(schema, key)
			continue
		}
		refine(property, field.Type)
		if choices := field.Tag.Get("enum"); choices != "" {
			for choice := range strings.SplitSeq(choices, ",") {
				property.Enum = append(property.Enum, choice)
			}
		}
	}
}

// declaredSchema is the part of schema that is sent with every request.
func (c *Command) declaredSchema() (*jsonschema.Schema, error) {
	schema, err := c.schema()
	if err != nil {
		return nil, err
	}
	for _, field := range reflect.VisibleFields(c.Args) {
		key := jsonName(field)
		property := schema.Properties[key]
		if property == nil {
			continue
		}
		property.Format = "" // to a provider it would mean ISO 8601
		if field.Tag.Get("tool") != "option" {
			continue
		}
		property.Description = ""
		if !slices.Contains(dailyOptions, key) || key == "worktree" && schema.Properties["workspaceMode"] != nil {
			removeProperty(schema, key)
		}
	}
	return schema, nil
}

func removeProperty(schema *jsonschema.Schema, key string) {
	delete(schema.Properties, key)
	schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, func(other string) bool { return other == key })
	schema.Required = slices.DeleteFunc(schema.Required, func(other string) bool { return other == key })
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
