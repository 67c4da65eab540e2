import os


def _address(name):
    host, port = os.environ[f"CURIA_{name}"].split(":")
    return host, int(port)


REPLICAS = [_address(name) for name in "ABC"]
