"""Writes small experiments."""

OUT = 'out = { type = "float", count = 64, output = true }'


def variant(kernel, args='"out"', more="global = 64"):
    return f'[[variant]]\nkernel = "{kernel}"\nargs = [{args}]\n{more}\n'


def write(bench, source, *tables, file="mine.cl"):
    (bench.folder / file).write_text(source)
    (bench.folder / "mine.toml").write_text("\n".join(['name = "Mine"', f'source = "{file}"', *tables]))
    return "--experiment=mine.toml"


def writer(name, body, element="float"):
    return f"kernel void {name}(global {element}* out) {{ const int i = get_global_id(0); {body} }}\n"
