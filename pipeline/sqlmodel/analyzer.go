package sqlmodel

import (
	"cmp"
	"fmt"
	"text/template/parse"
)

// analyzer collects the dependencies of one template, and makes each of its actions print a literal.
type analyzer struct {
	catalog      *Catalog
	tree         *parse.Tree
	dependencies []string
}

func (a *analyzer) visit(nodes ...parse.Node) error {
	for _, node := range nodes {
		if err := a.visitNode(node); err != nil {
			return err
		}
	}
	return nil
}

func (a *analyzer) visitNode(node parse.Node) error {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			return a.visit(node.Nodes...)
		}
	case *parse.IfNode:
		return a.visit(node.Pipe, node.List, node.ElseList)
	case *parse.WithNode:
		return a.visit(node.Pipe, node.List, node.ElseList)
	case *parse.RangeNode:
		return a.visit(node.Pipe, node.List, node.ElseList)
	case *parse.ActionNode:
		if len(node.Pipe.Decl) == 0 { // as html/template adds its escapers
			escaper := parse.NewIdentifier("literal").SetTree(a.tree).SetPos(node.Pos)
			node.Pipe.Cmds = append(node.Pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{escaper}})
		}
		return a.visit(node.Pipe)
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			if err := cmp.Or(a.visitCall(command.Args[0], command.Args[1:]), a.visit(command.Args[1:]...)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *analyzer) visitCall(callee parse.Node, arguments []parse.Node) error {
	function, isFunction := callee.(*parse.IdentifierNode)
	if !isFunction {
		return nil
	}
	if macro := a.catalog.models[function.Ident]; macro != nil && macro.Layer == LayerMacros {
		if len(arguments) != len(macro.Parameters) {
			return fmt.Errorf("the macro %s takes the arguments %v, but has %d", macro.Name, macro.Parameters, len(arguments))
		}
		a.dependencies = append(a.dependencies, macro.Name)
	} else if (function.Ident == "ref" || function.Ident == "include") && len(arguments) > 0 {
		if name, isConstant := arguments[0].(*parse.StringNode); isConstant {
			a.dependencies = append(a.dependencies, name.Text)
		}
	}
	return nil
}
