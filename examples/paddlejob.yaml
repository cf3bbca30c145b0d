# Two jobs for Kubeflow's training operator. Use an image that holds Refluid and your train.py.
# The pods meet at the port named `master`, and work out their ranks there.

# Without a Master, the job is collective.
apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata:
  name: refluid-collective
spec:
  paddleReplicaSpecs:
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: paddle
              image: my-training-image
              command: [python, -m, paddle.distributed.launch, train.py]
              ports:
                - name: master
                  containerPort: 36543
---
# Master pods are parameter servers.
apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata:
  name: refluid-servers
spec:
  paddleReplicaSpecs:
    Master:
      replicas: 2
      restartPolicy: OnFailure
      template: &pod
        spec:
          containers:
            - name: paddle
              image: my-training-image
              command: [python, -m, paddle.distributed.launch, train.py]
              ports:
                - name: master
                  containerPort: 36543
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template: *pod
