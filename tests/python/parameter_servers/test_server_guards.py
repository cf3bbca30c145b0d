"""Whom a server listens to, and what it takes from them."""

import re
import resource
import socket
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from job_models import Model
from job_support import (
    Job,
    assert_same_state,
    free_endpoint,
    is_listening,
    trained_locally,
)
from waiting import wait_until


def test_a_server_binds_its_own_address_and_only_once(cluster):
    job = cluster.job(servers=1, trainers=1)
    host, port = job.endpoints[0].split(":")
    # Binding the same port on another address would fail if the server had taken them all.
    socket.create_server((free_endpoint().split(":")[0], int(port))).close()
    assert f"Cannot listen on {host}:{port}" in job.server(cluster.process(), 0).serve().failure()
    job.trainers[0].train([0]).finish()
    job.servers[0].finish()
    assert "Anyone who can reach" not in job.servers[0].log


def test_proxies_are_ignored(cluster):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        proxies = dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy"], url)
        job = cluster.job(None, 1, 1, {**proxies, "no_proxy": "", "no_grpc_proxy": ""})
        job.trainers[0].train([0]).finish()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


def join_with(script, environment):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        return script.attempt("start")


def test_strangers_are_refused_and_the_job_goes_on(cluster):
    member = {"PADDLE_JOB_ID": "ours", "PADDLE_JOB_TOKEN": "secret"}
    job = cluster.job(trainers=1, environment=member)
    stranger = cluster.process(member)
    for environment, expected in [
        ({"PADDLE_JOB_ID": "theirs"}, "of the job 'theirs', but the server of 'ours'"),
        ({"PADDLE_JOB_TOKEN": ""}, "PADDLE_JOB_TOKEN is not the server's"),
        ({"PADDLE_JOB_TOKEN": "secreT"}, "PADDLE_JOB_TOKEN is not the server's"),
        ({"PADDLE_JOB_TOKEN": "secrets"}, "PADDLE_JOB_TOKEN is not the server's"),
    ]:
        assert expected in job.trainer(stranger, 0).apply(join_with, environment).wait()
    for other in [
        Job(Model("momentum"), trainers=1),
        Job(Model(activation="relu"), trainers=1),
        Job(Model(), trainers=2),
        Job(Model(), trainers=1, sync_mode=False),
        Job(Model(), trainers=1, slice_var_up=False),
    ]:
        assert (
            "another program" in other.trainer(stranger, 0, job.endpoints).attempt("start").wait()
        )
    assert "in one order" in job.trainer(stranger, 0, job.endpoints[::-1]).attempt("start").wait()
    assert "There is no trainer 1" in job.trainer(stranger, 1).attempt("start").wait()

    state = job.trainers[0].train(range(3)).state().wait()
    assert_same_state(state, trained_locally(Model(), range(3))[0].state())


def certify(folder, name, authority=None, address="127.0.0.1"):
    """Makes a key and a certificate, and returns the variables that name them."""
    key, certificate = (str(folder / f"{name}.{kind}") for kind in ("key", "pem"))
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", f"/CN={name}", "-keyout", key, "-out", certificate]
    if authority:
        command += ["-CA", authority["PADDLE_TLS_CERT"], "-CAkey", authority["PADDLE_TLS_KEY"]]
        command += ["-addext", f"subjectAltName=IP:{address}"]
    subprocess.run(command, check=True, capture_output=True)
    trusted = authority["PADDLE_TLS_CERT"] if authority else certificate
    return {"PADDLE_TLS_CA": trusted, "PADDLE_TLS_CERT": certificate, "PADDLE_TLS_KEY": key}


def test_tls_is_mutual(cluster, tmp_path):
    job = Job(Model(), servers=1, trainers=1)
    ours, theirs = certify(tmp_path, "ours"), certify(tmp_path, "theirs")
    member = certify(tmp_path, "member", ours, job.endpoints[0].split(":")[0])
    outsider = certify(tmp_path, "outsider", theirs)
    server = job.server(cluster.process(member), 0).serve()
    wait_until(lambda: is_listening(job.endpoints[0]))

    stranger = cluster.process({"FLAGS_rpc_deadline": "1000"})
    for environment, expected in [
        ({}, "did not appear"),
        (outsider | {"PADDLE_TLS_CA": member["PADDLE_TLS_CA"]}, "did not appear"),
        (member | {"PADDLE_TLS_CA": outsider["PADDLE_TLS_CA"]}, "did not appear"),
        (member | {"PADDLE_TLS_KEY": ""}, "PADDLE_TLS_KEY is not set"),
        (member | {"PADDLE_TLS_CA": str(tmp_path / "absent")}, "not a readable PEM file"),
    ]:
        assert expected in job.trainer(stranger, 0).apply(join_with, environment).wait()
    job.trainer(cluster.process(member), 0).start().train([0]).finish()
    server.finish()


SEND, RECEIVE, LOAD = 2, 3, 4
FLOAT32, FLOAT64 = 5, 6


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def encoded(*fields):
    """A protobuf message, from pairs of a field's number and an integer, a string or a message."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


def parcel(name, shape=None, dtype=FLOAT32, rows=None):
    values = [] if shape is None else [(2, encoded((1, dtype), *((2, size) for size in shape)))]
    return 4, encoded((1, name), *values, *([] if rows is None else [(3, rows)]))


def bad_requests(fingerprint):
    def request(call, *fields, payload=b""):
        identity = encoded((3, fingerprint), (4, 1), (5, 99))
        header = encoded((1, call), (2, identity), *fields)
        return struct.pack("<I", len(header)) + header + payload

    def row(index):
        return struct.pack("<q", index)

    return [
        (b"", "ends too soon"),
        (b"\xff" * 100, "over the limit"),
        (struct.pack("<I", 3) + b"\xff" * 3, "malformed"),
        (struct.pack("<I", 0), "another program"),
        (bytes(5 << 20), "larger than max"),
        (request(77), "no call 77"),
        (request(LOAD, parcel("../../escaped", [1])), "no use for"),
        (request(LOAD, parcel("table@GRAD", [41, 4])), "no use for"),
        (request(LOAD, parcel("table")), "has no values"),
        (request(LOAD, parcel("table", [2**40, 4])), "must be float32[41, 4]"),
        (request(LOAD, parcel("table", [41, 4], FLOAT64)), "must be float32[41, 4]"),
        (request(LOAD, parcel("table", [41, 4], 1234)), "1234"),
        (request(LOAD, parcel("table", [41, 4]), payload=bytes(100)), "ends too soon"),
        (request(LOAD, parcel("table", [1, 4], rows=1), payload=bytes(16) + row(41)), "outside"),
        (request(RECEIVE, parcel("table", rows=1), payload=row(-1)), "outside [0, 41)"),
        (request(RECEIVE, parcel("table", rows=2**50)), "has only 41"),
        (request(RECEIVE, parcel("table", rows=-1)), "has only 41"),
        (request(RECEIVE, parcel("table"), parcel("table")), "comes twice"),
        (request(SEND, (3, 1), parcel("learning_rate_0", [-1, -1])), "negative"),
        (request(SEND, (3, 1), parcel("learning_rate_0", [2**30])), "must be float32[1]"),
        (request(SEND, (3, 1), parcel("learning_rate_0", [1]), payload=bytes(4)), "are due"),
        (request(SEND, (3, 5)), "This is send 5, but 1 is due"),
    ]


def send_bad_requests(script, endpoint):
    import grpc

    [join] = [op for op in script.startup.global_block().ops if op.type == "join_servers"]
    with grpc.insecure_channel(endpoint, [("grpc.enable_http_proxy", 0)]) as channel:
        call = channel.stream_stream("/refluid.ParameterServer/Call")
        for data, expected in bad_requests(join.attr("fingerprint")):
            with pytest.raises(grpc.RpcError) as raised:
                list(call(iter([data])))
            assert expected in raised.value.details(), (data[:40], raised.value)


def cap_memory(pid):
    """Leaves room for a few more threads, but for none of the sizes that bad requests claim."""
    used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10
    resource.prlimit(pid, resource.RLIMIT_DATA, (used + (1 << 30),) * 2)


def test_bad_messages_get_errors_and_change_nothing(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    job = Job(Model(), servers=1, sync_mode=False)
    server = job.server(cluster.process(), 0).serve()
    trainer = job.trainer(cluster.process(), 0).start()
    trainer.wait()
    cap_memory(server.popen.pid)
    host, port = job.endpoints[0].split(":")
    with socket.create_connection((host, int(port))) as raw:
        raw.sendall(np.random.default_rng(0).bytes(1000))
    job.trainer(cluster.process(), 1).apply(send_bad_requests, job.endpoints[0]).wait()

    assert_same_state(trainer.state().wait(), trained_locally(Model(), [])[0].state())
    assert server.is_busy_after(0) and trainer.train([0]).wait()
    assert {path.suffix for path in Path().iterdir()} == {".log"}
