"""Small changes to a solution, each of which a check has to notice."""

import ast
import copy

OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.BitAnd: ast.BitOr}
COMPARISONS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotIn: [ast.In],
}
METHODS = {"mean": "sum", "sum": "mean", "min": "max", "max": "min", "any": "all", "idxmax": "idxmin"}
METHODS |= {"argmin": "argmax", "std": "var", "abs": "array", "sqrt": "abs", "sort": "array", "copy": "view"}


def changes(node):
    """Other nodes that could stand in this one's place."""
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            yield from (ast.BinOp(left, OPERATORS[type(operator)](), right), left, right)
        case ast.UnaryOp(ast.USub() | ast.Not(), operand):
            yield operand
        case ast.Compare(left, [comparison], right):
            yield from (ast.Compare(left, [other()], right) for other in COMPARISONS.get(type(comparison), []))
        case ast.Constant(int() | float() as number):
            yield from (ast.Constant(number + step) for step in (1, -1))
        case ast.Call(ast.Attribute(owner, name), arguments, keywords) if name in METHODS:
            yield ast.Call(ast.Attribute(owner, METHODS[name], ast.Load()), arguments, keywords)
            if name == "mean":
                median = ast.parse("np.median", mode="eval").body
                yield ast.Call(median, arguments or [owner], keywords)


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    """Each mutant's source, by its changed line. Only the lines between the solution's markers change."""
    tree, lines = ast.parse(source), source.splitlines()
    first = next(number for number, line in enumerate(lines, start=1) if "BEGIN SOLUTION" in line)
    for place, node in enumerate(ast.walk(tree)):
        for new in changes(node) if getattr(node, "lineno", 0) > first else ():
            changed = copy.deepcopy(tree)
            mutant = ast.unparse(Replace(list(ast.walk(changed))[place], new).visit(changed))
            (line,) = set(mutant.splitlines()) - set(ast.unparse(tree).splitlines())
            yield line.strip(), mutant
