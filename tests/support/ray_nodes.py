"""A Ray cluster on loopback, in a process of its own: `python -m tests.support.ray_nodes`.

It prints the head's address, and then obeys `add` and `kill` (the newest node) on standard input.
"""

import os
import sys
import tempfile

from tests.support.loopback import stay_on_loopback

QUICK_TO_NOTICE = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_timeout_ms": 2000,
    "health_check_failure_threshold": 4,
}


def main():
    stay_on_loopback()
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    Node.start_api_server = Node.start_monitor = Node.start_log_monitor = lambda *_, **__: None
    node = {"num_cpus": 1, "object_store_memory": 100_000_000}
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        os.environ["RAY_TMPDIR"] = folder
        head = node | {"include_dashboard": False, "_system_config": QUICK_TO_NOTICE}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        try:
            print(cluster.address, flush=True)
            for order in sys.stdin:
                if order.strip() == "add":
                    newest = cluster.add_node(**node)
                    print(newest.all_processes["raylet"][0].process.pid, flush=True)
                else:
                    newest.kill_raylet()
                    print("killed", flush=True)
        finally:
            cluster.shutdown()


if __name__ == "__main__":
    main()
