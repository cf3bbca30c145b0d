paddle
paddle.CPUPlace
paddle.CUDAPlace(device_id)
paddle.CUDAPlace.get_device_id(self)
paddle.ParamAttr(name=None, initializer=None, learning_rate=1.0, regularizer=None, trainable=True, do_model_average=True)
paddle.ParamAttr.do_model_average
paddle.ParamAttr.initializer
paddle.ParamAttr.learning_rate
paddle.ParamAttr.name
paddle.ParamAttr.regularizer
paddle.ParamAttr.trainable
paddle.batch(reader, batch_size, drop_last=False)
paddle.dataset
paddle.dataset.cifar
paddle.dataset.cifar.fetch()
paddle.dataset.cifar.reader_creator(filename, sub_name, cycle=False)
paddle.dataset.cifar.test10(cycle=False)
paddle.dataset.cifar.test100()
paddle.dataset.cifar.train10(cycle=False)
paddle.dataset.cifar.train100()
paddle.dataset.common
paddle.dataset.common.DATA_HOME
paddle.dataset.common.cluster_files_reader(files_pattern, trainer_count, trainer_id, loader='<function>')
paddle.dataset.common.download(url, module_name, md5sum, save_name=None)
paddle.dataset.common.md5file(fname)
paddle.dataset.common.split(reader, line_count, suffix='%05d.pickle', dumper='<function>')
paddle.dataset.conll05
paddle.dataset.conll05.fetch()
paddle.dataset.conll05.get_dict()
paddle.dataset.conll05.get_embedding()
paddle.dataset.conll05.test()
paddle.dataset.flowers
paddle.dataset.flowers.fetch()
paddle.dataset.flowers.test(mapper='<partial>', buffered_size=1024, use_xmap=True, cycle=False)
paddle.dataset.flowers.train(mapper='<partial>', buffered_size=1024, use_xmap=True, cycle=False)
paddle.dataset.flowers.valid(mapper='<partial>', buffered_size=1024, use_xmap=True)
paddle.dataset.image
paddle.dataset.image.center_crop(im, size, is_color=True)
paddle.dataset.image.left_right_flip(im, is_color=True)
paddle.dataset.image.load_and_transform(filename, resize_size, crop_size, is_train, is_color=True, mean=None)
paddle.dataset.image.load_image(file, is_color=True)
paddle.dataset.image.load_image_bytes(bytes, is_color=True)
paddle.dataset.image.random_crop(im, size, is_color=True)
paddle.dataset.image.resize_short(im, size)
paddle.dataset.image.simple_transform(im, resize_size, crop_size, is_train, is_color=True, mean=None)
paddle.dataset.image.to_chw(im, order=(2, 0, 1))
paddle.dataset.imdb
paddle.dataset.imdb.build_dict(pattern, cutoff)
paddle.dataset.imdb.fetch()
paddle.dataset.imdb.test(word_idx)
paddle.dataset.imdb.train(word_idx)
paddle.dataset.imdb.word_dict()
paddle.dataset.imikolov
paddle.dataset.imikolov.DataType()
paddle.dataset.imikolov.DataType.NGRAM
paddle.dataset.imikolov.DataType.SEQ
paddle.dataset.imikolov.build_dict(min_word_freq=50)
paddle.dataset.imikolov.fetch()
paddle.dataset.imikolov.test(word_idx, n, data_type=1)
paddle.dataset.imikolov.train(word_idx, n, data_type=1)
paddle.dataset.mnist
paddle.dataset.mnist.fetch()
paddle.dataset.mnist.reader_creator(image_filename, label_filename, buffer_size)
paddle.dataset.mnist.test()
paddle.dataset.mnist.train()
paddle.dataset.movielens
paddle.dataset.movielens.MovieInfo(index, categories, title)
paddle.dataset.movielens.MovieInfo.value(self)
paddle.dataset.movielens.UserInfo(index, gender, age, job_id)
paddle.dataset.movielens.UserInfo.value(self)
paddle.dataset.movielens.age_table
paddle.dataset.movielens.fetch()
paddle.dataset.movielens.get_movie_title_dict()
paddle.dataset.movielens.max_job_id()
paddle.dataset.movielens.max_movie_id()
paddle.dataset.movielens.max_user_id()
paddle.dataset.movielens.movie_categories()
paddle.dataset.movielens.movie_info()
paddle.dataset.movielens.test(**kwargs)
paddle.dataset.movielens.train(**kwargs)
paddle.dataset.movielens.user_info()
paddle.dataset.mq2007
paddle.dataset.mq2007.fetch()
paddle.dataset.mq2007.test(*, filepath='MQ2007/MQ2007/Fold1/test.txt', format='pairwise', shuffle=False, fill_missing=-1)
paddle.dataset.mq2007.train(*, filepath='MQ2007/MQ2007/Fold1/train.txt', format='pairwise', shuffle=False, fill_missing=-1)
paddle.dataset.sentiment
paddle.dataset.sentiment.fetch()
paddle.dataset.sentiment.get_word_dict()
paddle.dataset.sentiment.test()
paddle.dataset.sentiment.train()
paddle.dataset.uci_housing
paddle.dataset.uci_housing.feature_names
paddle.dataset.uci_housing.fetch()
paddle.dataset.uci_housing.test()
paddle.dataset.uci_housing.train()
paddle.dataset.voc2012
paddle.dataset.voc2012.test()
paddle.dataset.voc2012.train()
paddle.dataset.voc2012.val()
paddle.dataset.wmt14
paddle.dataset.wmt14.fetch()
paddle.dataset.wmt14.gen(dict_size)
paddle.dataset.wmt14.get_dict(dict_size, reverse=True)
paddle.dataset.wmt14.test(dict_size)
paddle.dataset.wmt14.train(dict_size)
paddle.dataset.wmt16
paddle.dataset.wmt16.fetch()
paddle.dataset.wmt16.get_dict(lang, dict_size, reverse=False)
paddle.dataset.wmt16.test(src_dict_size, trg_dict_size, src_lang='en')
paddle.dataset.wmt16.train(src_dict_size, trg_dict_size, src_lang='en')
paddle.dataset.wmt16.validation(src_dict_size, trg_dict_size, src_lang='en')
paddle.distributed
paddle.distributed.Job(is_server=False, trainer_id=0, trainer_count=1, trainer_endpoints=(), server_endpoints=(), endpoint='')
paddle.distributed.Job.endpoint
paddle.distributed.Job.is_collective
paddle.distributed.Job.is_local
paddle.distributed.Job.is_server
paddle.distributed.Job.server_endpoints
paddle.distributed.Job.trainer_count
paddle.distributed.Job.trainer_endpoints
paddle.distributed.Job.trainer_id
paddle.distributed.current_job()
paddle.enable_static()
paddle.fluid
paddle.fluid.BuildStrategy(gradient_scale_strategy='<_GradientScale>', reduce_strategy='<_Reduce>', sync_batch_norm=False, async_mode=False, num_trainers=1, trainer_id=0, cache_runtime_context=False, debug_graphviz_path='', enable_auto_fusion=False, enable_backward_optimizer_op_deps=True, enable_inplace=True, enable_sequential_execution=False, fuse_all_optimizer_ops=False, fuse_all_reduce_ops=True, fuse_bn_act_ops=False, fuse_broadcast_ops=True, fuse_elewise_add_act_ops=False, fuse_relu_depthwise_conv=False, hierarchical_allreduce_inter_nranks=0, is_distribution=False, memory_optimize=None, mkldnn_enabled_op_types='<_HAS_DEFAULT_FACTORY_CLASS>', nccl_comm_num=1, remove_unnecessary_lock=True, trainers_endpoints='<_HAS_DEFAULT_FACTORY_CLASS>', use_hierarchical_allreduce=False)
paddle.fluid.BuildStrategy.GradientScaleStrategy(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.BuildStrategy.GradientScaleStrategy.CoeffNumDevice
paddle.fluid.BuildStrategy.GradientScaleStrategy.Customized
paddle.fluid.BuildStrategy.GradientScaleStrategy.One
paddle.fluid.BuildStrategy.ReduceStrategy(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.BuildStrategy.ReduceStrategy.AllReduce
paddle.fluid.BuildStrategy.ReduceStrategy.Reduce
paddle.fluid.BuildStrategy.async_mode
paddle.fluid.BuildStrategy.cache_runtime_context
paddle.fluid.BuildStrategy.debug_graphviz_path
paddle.fluid.BuildStrategy.enable_auto_fusion
paddle.fluid.BuildStrategy.enable_backward_optimizer_op_deps
paddle.fluid.BuildStrategy.enable_inplace
paddle.fluid.BuildStrategy.enable_sequential_execution
paddle.fluid.BuildStrategy.fuse_all_optimizer_ops
paddle.fluid.BuildStrategy.fuse_all_reduce_ops
paddle.fluid.BuildStrategy.fuse_bn_act_ops
paddle.fluid.BuildStrategy.fuse_broadcast_ops
paddle.fluid.BuildStrategy.fuse_elewise_add_act_ops
paddle.fluid.BuildStrategy.fuse_relu_depthwise_conv
paddle.fluid.BuildStrategy.gradient_scale_strategy
paddle.fluid.BuildStrategy.hierarchical_allreduce_inter_nranks
paddle.fluid.BuildStrategy.is_distribution
paddle.fluid.BuildStrategy.memory_optimize
paddle.fluid.BuildStrategy.mkldnn_enabled_op_types
paddle.fluid.BuildStrategy.nccl_comm_num
paddle.fluid.BuildStrategy.num_trainers
paddle.fluid.BuildStrategy.reduce_strategy
paddle.fluid.BuildStrategy.remove_unnecessary_lock
paddle.fluid.BuildStrategy.sync_batch_norm
paddle.fluid.BuildStrategy.trainer_id
paddle.fluid.BuildStrategy.trainers_endpoints
paddle.fluid.BuildStrategy.use_hierarchical_allreduce
paddle.fluid.CPUPlace
paddle.fluid.CUDAPinnedPlace()
paddle.fluid.CUDAPlace(device_id)
paddle.fluid.CompiledProgram(program_or_graph, build_strategy=None)
paddle.fluid.CompiledProgram.with_data_parallel(self, loss_name=None, build_strategy=None, exec_strategy=None, share_vars_from=None, places=None)
paddle.fluid.DataFeeder(feed_list, place, program=None)
paddle.fluid.DataFeeder.decorate_reader(self, reader, multi_devices, num_places=None, drop_last=True)
paddle.fluid.DataFeeder.feed(self, iterable)
paddle.fluid.DataFeeder.feed_parallel(self, iterable, num_places=None)
paddle.fluid.DatasetFactory()
paddle.fluid.DatasetFactory.create_dataset(self, datafeed_class='QueueDataset')
paddle.fluid.DistributeTranspiler(config=None)
paddle.fluid.DistributeTranspiler.get_pserver_program(self, endpoint)
paddle.fluid.DistributeTranspiler.get_pserver_programs(self, endpoint)
paddle.fluid.DistributeTranspiler.get_startup_program(self, endpoint, pserver_program=None, startup_program=None)
paddle.fluid.DistributeTranspiler.get_trainer_program(self, wait_port=True)
paddle.fluid.DistributeTranspiler.transpile(self, trainer_id, program=None, pservers='127.0.0.1:6174', trainers=1, sync_mode=True, startup_program=None, current_endpoint='127.0.0.1:6174')
paddle.fluid.DistributeTranspilerConfig()
paddle.fluid.DistributeTranspilerConfig.collective_mode
paddle.fluid.DistributeTranspilerConfig.completely_not_async
paddle.fluid.DistributeTranspilerConfig.enable_dc_asgd
paddle.fluid.DistributeTranspilerConfig.geo_sgd_mode
paddle.fluid.DistributeTranspilerConfig.geo_sgd_need_push_nums
paddle.fluid.DistributeTranspilerConfig.half_async
paddle.fluid.DistributeTranspilerConfig.hierarchical_allreduce_inter_nranks
paddle.fluid.DistributeTranspilerConfig.min_block_size
paddle.fluid.DistributeTranspilerConfig.mode
paddle.fluid.DistributeTranspilerConfig.nccl_comm_num
paddle.fluid.DistributeTranspilerConfig.print_log
paddle.fluid.DistributeTranspilerConfig.runtime_split_send_recv
paddle.fluid.DistributeTranspilerConfig.slice_var_up
paddle.fluid.DistributeTranspilerConfig.split_method
paddle.fluid.DistributeTranspilerConfig.sync_mode
paddle.fluid.DistributeTranspilerConfig.use_hierarchical_allreduce
paddle.fluid.DistributeTranspilerConfig.wait_port
paddle.fluid.ExecutionStrategy(num_iteration_per_run=1, _dry_run=False, allow_op_delay=False, num_iteration_per_drop_scope=100, num_threads=0, use_cuda=True, use_experimental_executor=True, use_thread_barrier=False)
paddle.fluid.ExecutionStrategy.allow_op_delay
paddle.fluid.ExecutionStrategy.num_iteration_per_drop_scope
paddle.fluid.ExecutionStrategy.num_iteration_per_run
paddle.fluid.ExecutionStrategy.num_threads
paddle.fluid.ExecutionStrategy.use_cuda
paddle.fluid.ExecutionStrategy.use_experimental_executor
paddle.fluid.ExecutionStrategy.use_thread_barrier
paddle.fluid.Executor(place=None)
paddle.fluid.Executor.close(self)
paddle.fluid.Executor.infer_from_dataset(self, program=None, dataset=None, scope=None, thread=0, debug=False, fetch_list=None, fetch_info=None, print_period=100, fetch_handler=None)
paddle.fluid.Executor.run(self, program=None, feed=None, fetch_list=None, feed_var_name='feed', fetch_var_name='fetch', scope=None, return_numpy=True, use_program_cache=False, return_merged=True, use_prune=False)
paddle.fluid.Executor.train_from_dataset(self, program=None, dataset=None, scope=None, thread=0, debug=False, fetch_list=None, fetch_info=None, print_period=100, fetch_handler=None)
paddle.fluid.InMemoryDataset()
paddle.fluid.InMemoryDataset.get_memory_data_size(self, fleet=None)
paddle.fluid.InMemoryDataset.get_shuffle_data_size(self, fleet=None)
paddle.fluid.InMemoryDataset.global_shuffle(self, fleet=None, thread_num=12)
paddle.fluid.InMemoryDataset.load_into_memory(self)
paddle.fluid.InMemoryDataset.local_shuffle(self)
paddle.fluid.InMemoryDataset.preload_into_memory(self, thread_num=None)
paddle.fluid.InMemoryDataset.release_memory(self)
paddle.fluid.InMemoryDataset.set_batch_size(self, batch_size)
paddle.fluid.InMemoryDataset.set_filelist(self, filelist)
paddle.fluid.InMemoryDataset.set_fleet_send_batch_size(self, fleet_send_batch_size=1024)
paddle.fluid.InMemoryDataset.set_fleet_send_sleep_seconds(self, fleet_send_sleep_seconds=0)
paddle.fluid.InMemoryDataset.set_pipe_command(self, pipe_command)
paddle.fluid.InMemoryDataset.set_queue_num(self, queue_num)
paddle.fluid.InMemoryDataset.set_thread(self, thread_num)
paddle.fluid.InMemoryDataset.set_use_var(self, var_list)
paddle.fluid.InMemoryDataset.wait_preload_done(self)
paddle.fluid.LoDTensor
paddle.fluid.LoDTensor.has_valid_recursive_sequence_lengths
paddle.fluid.LoDTensor.lod
paddle.fluid.LoDTensor.recursive_sequence_lengths
paddle.fluid.LoDTensor.set
paddle.fluid.LoDTensor.set_lod
paddle.fluid.LoDTensor.set_recursive_sequence_lengths
paddle.fluid.LoDTensor.shape
paddle.fluid.LoDTensorArray(iterable=(), /)
paddle.fluid.ParallelExecutor(use_cuda, loss_name=None, main_program=None, share_vars_from=None, exec_strategy=None, build_strategy=None, num_trainers=1, trainer_id=0, scope=None)
paddle.fluid.ParallelExecutor.device_count
paddle.fluid.ParallelExecutor.drop_local_exe_scopes(self)
paddle.fluid.ParallelExecutor.run(self, fetch_list, feed=None, feed_dict=None, return_numpy=True)
paddle.fluid.ParamAttr(name=None, initializer=None, learning_rate=1.0, regularizer=None, trainable=True, do_model_average=True)
paddle.fluid.Program()
paddle.fluid.Program.all_parameters(self)
paddle.fluid.Program.block(self, index)
paddle.fluid.Program.clone(self, for_test=False)
paddle.fluid.Program.current_block(self)
paddle.fluid.Program.global_block(self)
paddle.fluid.Program.global_seed(self, seed=0)
paddle.fluid.Program.list_vars(self)
paddle.fluid.Program.num_blocks
paddle.fluid.Program.parse_from_string(binary_str)
paddle.fluid.Program.random_seed
paddle.fluid.Program.to_string(self, throw_on_error, with_details=False)
paddle.fluid.QueueDataset()
paddle.fluid.QueueDataset.global_shuffle(self, fleet=None)
paddle.fluid.QueueDataset.local_shuffle(self)
paddle.fluid.QueueDataset.set_batch_size(self, batch_size)
paddle.fluid.QueueDataset.set_filelist(self, filelist)
paddle.fluid.QueueDataset.set_pipe_command(self, pipe_command)
paddle.fluid.QueueDataset.set_thread(self, thread_num)
paddle.fluid.QueueDataset.set_use_var(self, var_list)
paddle.fluid.Scope
paddle.fluid.Scope.erase
paddle.fluid.Scope.find_var
paddle.fluid.Scope.local_var_names
paddle.fluid.Scope.new_scope
paddle.fluid.Scope.var
paddle.fluid.Tensor
paddle.fluid.Variable(block, type='<VarType>', name=None, shape=None, dtype=None, lod_level=None, capacity=None, persistable=None, error_clip=None, stop_gradient=False, is_data=False, need_check_feed=False, belong_to_optimizer=False, **kwargs)
paddle.fluid.Variable.astype(self, dtype)
paddle.fluid.Variable.belong_to_optimizer
paddle.fluid.Variable.dtype
paddle.fluid.Variable.error_clip
paddle.fluid.Variable.grad_name
paddle.fluid.Variable.is_data
paddle.fluid.Variable.lod_level
paddle.fluid.Variable.op
paddle.fluid.Variable.persistable
paddle.fluid.Variable.shape
paddle.fluid.Variable.stop_gradient
paddle.fluid.Variable.to_string(self, throw_on_error, with_details=False)
paddle.fluid.Variable.type
paddle.fluid.WeightNormParamAttr(dim=None, name=None, initializer=None, learning_rate=1.0, regularizer=None, trainable=True, do_model_average=False)
paddle.fluid.WeightNormParamAttr.do_model_average
paddle.fluid.WeightNormParamAttr.initializer
paddle.fluid.WeightNormParamAttr.learning_rate
paddle.fluid.WeightNormParamAttr.name
paddle.fluid.WeightNormParamAttr.params_with_weight_norm
paddle.fluid.WeightNormParamAttr.regularizer
paddle.fluid.WeightNormParamAttr.trainable
paddle.fluid.XPUPlace(device_id)
paddle.fluid.append_backward(loss, parameter_list=None, no_grad_set=None, callbacks=None, checkpoints=None)
paddle.fluid.average
paddle.fluid.average.WeightedAverage()
paddle.fluid.average.WeightedAverage.add(self, value, weight)
paddle.fluid.average.WeightedAverage.eval(self)
paddle.fluid.average.WeightedAverage.reset(self)
paddle.fluid.backward
paddle.fluid.backward.append_backward(loss, parameter_list=None, no_grad_set=None, callbacks=None, checkpoints=None)
paddle.fluid.backward.gradients(targets, inputs, target_gradients=None, no_grad_set=None)
paddle.fluid.clip
paddle.fluid.clip.ErrorClipByValue(max, min=None)
paddle.fluid.clip.GradientClipBase(need_clip=None)
paddle.fluid.clip.GradientClipByGlobalNorm(clip_norm, group_name='default_group', need_clip=None)
paddle.fluid.clip.GradientClipByNorm(clip_norm, need_clip=None)
paddle.fluid.clip.GradientClipByValue(max, min=None, need_clip=None)
paddle.fluid.clip.append_gradient_clip_ops(param_grads)
paddle.fluid.clip.error_clip_callback(block, context)
paddle.fluid.clip.set_gradient_clip(clip, param_list=None, program=None)
paddle.fluid.compiler
paddle.fluid.compiler.BuildStrategy(gradient_scale_strategy='<_GradientScale>', reduce_strategy='<_Reduce>', sync_batch_norm=False, async_mode=False, num_trainers=1, trainer_id=0, cache_runtime_context=False, debug_graphviz_path='', enable_auto_fusion=False, enable_backward_optimizer_op_deps=True, enable_inplace=True, enable_sequential_execution=False, fuse_all_optimizer_ops=False, fuse_all_reduce_ops=True, fuse_bn_act_ops=False, fuse_broadcast_ops=True, fuse_elewise_add_act_ops=False, fuse_relu_depthwise_conv=False, hierarchical_allreduce_inter_nranks=0, is_distribution=False, memory_optimize=None, mkldnn_enabled_op_types='<_HAS_DEFAULT_FACTORY_CLASS>', nccl_comm_num=1, remove_unnecessary_lock=True, trainers_endpoints='<_HAS_DEFAULT_FACTORY_CLASS>', use_hierarchical_allreduce=False)
paddle.fluid.compiler.CompiledProgram(program_or_graph, build_strategy=None)
paddle.fluid.compiler.ExecutionStrategy(num_iteration_per_run=1, _dry_run=False, allow_op_delay=False, num_iteration_per_drop_scope=100, num_threads=0, use_cuda=True, use_experimental_executor=True, use_thread_barrier=False)
paddle.fluid.contrib
paddle.fluid.contrib.AutoMixedPrecisionLists(custom_white_list=None, custom_black_list=None, custom_black_varnames=None)
paddle.fluid.contrib.decorate(optimizer, amp_lists=None, init_loss_scaling=32768, incr_every_n_steps=1000, decr_every_n_nan_or_inf=2, incr_ratio=2.0, decr_ratio=0.8, use_dynamic_loss_scaling=True, *, use_bf16=False)
paddle.fluid.contrib.distributed_batch_reader(batch_reader)
paddle.fluid.contrib.layers
paddle.fluid.contrib.layers.BasicGRUUnit(name_scope, hidden_size, param_attr=None, bias_attr=None, gate_activation=None, activation=None, dtype='float32')
paddle.fluid.contrib.layers.BasicGRUUnit.forward(self, input, pre_hidden)
paddle.fluid.contrib.layers.BasicLSTMUnit(name_scope, hidden_size, param_attr=None, bias_attr=None, gate_activation=None, activation=None, forget_bias=1.0, dtype='float32')
paddle.fluid.contrib.layers.BasicLSTMUnit.forward(self, input, pre_hidden, pre_cell)
paddle.fluid.contrib.layers.basic_gru(input, init_hidden, hidden_size, num_layers=1, sequence_length=None, dropout_prob=0.0, bidirectional=False, batch_first=True, param_attr=None, bias_attr=None, gate_activation=None, activation=None, dtype='float32', name='basic_gru')
paddle.fluid.contrib.layers.basic_lstm(input, init_hidden, init_cell, hidden_size, num_layers=1, sequence_length=None, dropout_prob=0.0, bidirectional=False, batch_first=True, param_attr=None, bias_attr=None, gate_activation=None, activation=None, forget_bias=1.0, dtype='float32', name='basic_lstm')
paddle.fluid.contrib.layers.shuffle_batch(x, seed=None)
paddle.fluid.contrib.memory_usage(program, batch_size)
paddle.fluid.contrib.mixed_precision
paddle.fluid.contrib.mixed_precision.AutoMixedPrecisionLists(custom_white_list=None, custom_black_list=None, custom_black_varnames=None)
paddle.fluid.contrib.mixed_precision.decorate(optimizer, amp_lists=None, init_loss_scaling=32768, incr_every_n_steps=1000, decr_every_n_nan_or_inf=2, incr_ratio=2.0, decr_ratio=0.8, use_dynamic_loss_scaling=True, *, use_bf16=False)
paddle.fluid.contrib.mixed_precision.decorator
paddle.fluid.contrib.mixed_precision.decorator.OptimizerWithMixedPrecision(optimizer, amp_lists, dtype, init_loss_scaling, dynamic_scaling)
paddle.fluid.contrib.mixed_precision.decorator.OptimizerWithMixedPrecision.apply_gradients(self, scaled_params_grads)
paddle.fluid.contrib.mixed_precision.decorator.OptimizerWithMixedPrecision.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.contrib.mixed_precision.decorator.OptimizerWithMixedPrecision.get_loss_scaling(self)
paddle.fluid.contrib.mixed_precision.decorator.OptimizerWithMixedPrecision.get_scaled_loss(self)
paddle.fluid.contrib.mixed_precision.decorator.OptimizerWithMixedPrecision.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.contrib.mixed_precision.decorator.decorate(optimizer, amp_lists=None, init_loss_scaling=32768, incr_every_n_steps=1000, decr_every_n_nan_or_inf=2, incr_ratio=2.0, decr_ratio=0.8, use_dynamic_loss_scaling=True, *, use_bf16=False)
paddle.fluid.contrib.mixed_precision.fp16_lists
paddle.fluid.contrib.mixed_precision.fp16_lists.AutoMixedPrecisionLists(custom_white_list=None, custom_black_list=None, custom_black_varnames=None)
paddle.fluid.contrib.reader
paddle.fluid.contrib.reader.distributed_batch_reader(batch_reader)
paddle.fluid.core
paddle.fluid.core.AnalysisConfig(model='', params_file=None)
paddle.fluid.core.AnalysisConfig.Precision(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.core.AnalysisConfig.Precision.Bfloat16
paddle.fluid.core.AnalysisConfig.Precision.Float32
paddle.fluid.core.AnalysisConfig.Precision.Half
paddle.fluid.core.AnalysisConfig.Precision.Int8
paddle.fluid.core.AnalysisConfig.cpu_math_library_num_threads(self)
paddle.fluid.core.AnalysisConfig.delete_pass(self, pass_type)
paddle.fluid.core.AnalysisConfig.disable_glog_info(self)
paddle.fluid.core.AnalysisConfig.disable_gpu(self)
paddle.fluid.core.AnalysisConfig.disable_mkldnn(self)
paddle.fluid.core.AnalysisConfig.disable_mkldnn_fc_passes(self)
paddle.fluid.core.AnalysisConfig.enable_lite_engine(self, precision_mode='<PrecisionType>', zero_copy=False, passes_filter=(), ops_filter=())
paddle.fluid.core.AnalysisConfig.enable_memory_optim(self, x=True)
paddle.fluid.core.AnalysisConfig.enable_mkldnn(self)
paddle.fluid.core.AnalysisConfig.enable_mkldnn_bfloat16(self)
paddle.fluid.core.AnalysisConfig.enable_mkldnn_int8(self, mkldnn_int8_enabled_op_types=())
paddle.fluid.core.AnalysisConfig.enable_new_executor(self, x=True)
paddle.fluid.core.AnalysisConfig.enable_ngraph(self)
paddle.fluid.core.AnalysisConfig.enable_profile(self)
paddle.fluid.core.AnalysisConfig.enable_quantizer(self)
paddle.fluid.core.AnalysisConfig.enable_tensorrt_engine(self, workspace_size=1048576, max_batch_size=1, min_subgraph_size=3, precision_mode='<PrecisionType>', use_static=False, use_calib_mode=True, use_cuda_graph=False)
paddle.fluid.core.AnalysisConfig.enable_use_gpu(self, memory_pool_init_size_mb, device_id=0, precision_mode='<PrecisionType>')
paddle.fluid.core.AnalysisConfig.enable_xpu(self, l3_size=0)
paddle.fluid.core.AnalysisConfig.fraction_of_gpu_memory_for_pool(self)
paddle.fluid.core.AnalysisConfig.glog_info_disabled(self)
paddle.fluid.core.AnalysisConfig.gpu_device_id(self)
paddle.fluid.core.AnalysisConfig.ir_optim(self)
paddle.fluid.core.AnalysisConfig.lite_engine_enabled(self)
paddle.fluid.core.AnalysisConfig.memory_pool_init_size_mb(self)
paddle.fluid.core.AnalysisConfig.mkldnn_enabled(self)
paddle.fluid.core.AnalysisConfig.model_dir(self)
paddle.fluid.core.AnalysisConfig.model_from_memory(self)
paddle.fluid.core.AnalysisConfig.ngraph_enabled(self)
paddle.fluid.core.AnalysisConfig.params_file(self)
paddle.fluid.core.AnalysisConfig.pass_builder(self)
paddle.fluid.core.AnalysisConfig.prog_file(self)
paddle.fluid.core.AnalysisConfig.set_bfloat16_op(self, op_list)
paddle.fluid.core.AnalysisConfig.set_cpu_math_library_num_threads(self, cpu_math_library_num_threads)
paddle.fluid.core.AnalysisConfig.set_mkldnn_cache_capacity(self, capacity=0)
paddle.fluid.core.AnalysisConfig.set_mkldnn_op(self, op_list)
paddle.fluid.core.AnalysisConfig.set_model(self, model, params_file=None)
paddle.fluid.core.AnalysisConfig.set_model_buffer(self, prog_buffer, prog_buffer_size, params_buffer, params_size)
paddle.fluid.core.AnalysisConfig.set_optim_cache_dir(self, opt_cache_dir)
paddle.fluid.core.AnalysisConfig.set_params_file(self, path)
paddle.fluid.core.AnalysisConfig.set_prog_file(self, path)
paddle.fluid.core.AnalysisConfig.set_trt_dynamic_shape_info(self, min_input_shape=None, max_input_shape=None, optim_input_shape=None, disable_trt_plugin_fp16=False)
paddle.fluid.core.AnalysisConfig.specify_input_name(self)
paddle.fluid.core.AnalysisConfig.switch_ir_debug(self, x=True)
paddle.fluid.core.AnalysisConfig.switch_ir_optim(self, x=True)
paddle.fluid.core.AnalysisConfig.switch_specify_input_names(self, x=True)
paddle.fluid.core.AnalysisConfig.switch_use_feed_fetch_ops(self, x=True)
paddle.fluid.core.AnalysisConfig.tensorrt_engine_enabled(self)
paddle.fluid.core.AnalysisConfig.to_native_config(self)
paddle.fluid.core.AnalysisConfig.use_feed_fetch_ops_enabled(self)
paddle.fluid.core.AnalysisConfig.use_gpu(self)
paddle.fluid.core.AnalysisConfig.use_xpu(self)
paddle.fluid.core.AnalysisPredictor(engine, matches_by_name)
paddle.fluid.core.AnalysisPredictor.clone(self)
paddle.fluid.core.AnalysisPredictor.get_input_names(self)
paddle.fluid.core.AnalysisPredictor.get_input_tensor(self, name)
paddle.fluid.core.AnalysisPredictor.get_input_tensor_shape(self)
paddle.fluid.core.AnalysisPredictor.get_output_names(self)
paddle.fluid.core.AnalysisPredictor.get_output_tensor(self, name)
paddle.fluid.core.AnalysisPredictor.get_serialized_program(self)
paddle.fluid.core.AnalysisPredictor.run(self, inputs)
paddle.fluid.core.AnalysisPredictor.zero_copy_run(self)
paddle.fluid.core.BlockDesc
paddle.fluid.core.BlockDesc.all_vars
paddle.fluid.core.BlockDesc.find_var
paddle.fluid.core.BlockDesc.id
paddle.fluid.core.BlockDesc.op
paddle.fluid.core.BlockDesc.op_size
paddle.fluid.core.BlockDesc.parent
paddle.fluid.core.BlockDesc.var
paddle.fluid.core.CPUPlace
paddle.fluid.core.CUDAPinnedPlace()
paddle.fluid.core.CUDAPlace(device_id)
paddle.fluid.core.DeviceError
paddle.fluid.core.EOFException
paddle.fluid.core.EnforceNotMet
paddle.fluid.core.FileError
paddle.fluid.core.InvalidArgumentError
paddle.fluid.core.InvalidTypeError
paddle.fluid.core.LoDTensor
paddle.fluid.core.LoDTensorArray(iterable=(), /)
paddle.fluid.core.NativeConfig(model_dir='', prog_file='', param_file='', use_gpu=False, device=0, fraction_of_gpu_memory=-1.0, specify_input_name=False, _threads=1)
paddle.fluid.core.NativeConfig.cpu_math_library_num_threads(self)
paddle.fluid.core.NativeConfig.device
paddle.fluid.core.NativeConfig.fraction_of_gpu_memory
paddle.fluid.core.NativeConfig.model_dir
paddle.fluid.core.NativeConfig.param_file
paddle.fluid.core.NativeConfig.prog_file
paddle.fluid.core.NativeConfig.set_cpu_math_library_num_threads(self, cpu_math_library_num_threads)
paddle.fluid.core.NativeConfig.specify_input_name
paddle.fluid.core.NativeConfig.use_gpu
paddle.fluid.core.NativePaddlePredictor(engine, matches_by_name)
paddle.fluid.core.OpDesc
paddle.fluid.core.OpDesc.attr
paddle.fluid.core.OpDesc.attr_names
paddle.fluid.core.OpDesc.has_attr
paddle.fluid.core.OpDesc.input
paddle.fluid.core.OpDesc.input_arg_names
paddle.fluid.core.OpDesc.input_names
paddle.fluid.core.OpDesc.output
paddle.fluid.core.OpDesc.output_arg_names
paddle.fluid.core.OpDesc.output_names
paddle.fluid.core.OpDesc.remove_attr
paddle.fluid.core.OpDesc.set_input
paddle.fluid.core.OpDesc.set_output
paddle.fluid.core.OpDesc.type
paddle.fluid.core.OpRole
paddle.fluid.core.OpRole.Backward
paddle.fluid.core.OpRole.Dist
paddle.fluid.core.OpRole.Forward
paddle.fluid.core.OpRole.LRSched
paddle.fluid.core.OpRole.Loss
paddle.fluid.core.OpRole.NotSpecified
paddle.fluid.core.OpRole.Optimize
paddle.fluid.core.OpRole.RPC
paddle.fluid.core.OpRole.name
paddle.fluid.core.OpRole.value
paddle.fluid.core.PaddleBuf(data=0)
paddle.fluid.core.PaddleBuf.empty(self)
paddle.fluid.core.PaddleBuf.float_data(self)
paddle.fluid.core.PaddleBuf.int32_data(self)
paddle.fluid.core.PaddleBuf.int64_data(self)
paddle.fluid.core.PaddleBuf.length(self)
paddle.fluid.core.PaddleBuf.reset(self, data)
paddle.fluid.core.PaddleBuf.resize(self, length)
paddle.fluid.core.PaddleBuf.tolist(self, dtype)
paddle.fluid.core.PaddleDType(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.core.PaddleDType.BOOL
paddle.fluid.core.PaddleDType.FLOAT16
paddle.fluid.core.PaddleDType.FLOAT32
paddle.fluid.core.PaddleDType.FLOAT64
paddle.fluid.core.PaddleDType.INT32
paddle.fluid.core.PaddleDType.INT64
paddle.fluid.core.PaddleDType.INT8
paddle.fluid.core.PaddleDType.UINT8
paddle.fluid.core.PaddlePassBuilder(passes=())
paddle.fluid.core.PaddlePassBuilder.all_passes(self)
paddle.fluid.core.PaddlePassBuilder.append_pass(self, pass_type)
paddle.fluid.core.PaddlePassBuilder.delete_pass(self, pass_type)
paddle.fluid.core.PaddlePassBuilder.insert_pass(self, idx, pass_type)
paddle.fluid.core.PaddlePassBuilder.set_passes(self, passes)
paddle.fluid.core.PaddlePassBuilder.turn_on_debug(self)
paddle.fluid.core.PaddlePlace(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.core.PaddlePlace.CPU
paddle.fluid.core.PaddlePlace.CUSTOM
paddle.fluid.core.PaddlePlace.GPU
paddle.fluid.core.PaddlePlace.UNK
paddle.fluid.core.PaddlePlace.XPU
paddle.fluid.core.PaddlePredictor(engine, matches_by_name)
paddle.fluid.core.PaddleTensor(data=None, name='', lod=(), copy=True)
paddle.fluid.core.PaddleTensor.as_ndarray(self)
paddle.fluid.core.Place()
paddle.fluid.core.Place.gpu_device_id(self)
paddle.fluid.core.Place.is_cpu_place(self)
paddle.fluid.core.Place.is_cuda_pinned_place(self)
paddle.fluid.core.Place.is_gpu_place(self)
paddle.fluid.core.Place.set_place(self, place)
paddle.fluid.core.PreconditionNotMetError
paddle.fluid.core.ProgramDesc
paddle.fluid.core.ProgramDesc.append_block
paddle.fluid.core.ProgramDesc.block
paddle.fluid.core.ProgramDesc.num_blocks
paddle.fluid.core.ProgramDesc.serialize_to_string
paddle.fluid.core.RANDOM_STATE
paddle.fluid.core.Scope
paddle.fluid.core.SelectedRows
paddle.fluid.core.SelectedRows.get_tensor
paddle.fluid.core.SelectedRows.height
paddle.fluid.core.SelectedRows.rows
paddle.fluid.core.SelectedRows.set_height
paddle.fluid.core.SelectedRows.set_rows
paddle.fluid.core.UnimplementedError
paddle.fluid.core.UninitializedError
paddle.fluid.core.VarDesc
paddle.fluid.core.VarDesc.VarType
paddle.fluid.core.VarDesc.VarType.BF16
paddle.fluid.core.VarDesc.VarType.BOOL
paddle.fluid.core.VarDesc.VarType.FEED_MINIBATCH
paddle.fluid.core.VarDesc.VarType.FETCH_LIST
paddle.fluid.core.VarDesc.VarType.FP16
paddle.fluid.core.VarDesc.VarType.FP32
paddle.fluid.core.VarDesc.VarType.FP64
paddle.fluid.core.VarDesc.VarType.INT16
paddle.fluid.core.VarDesc.VarType.INT32
paddle.fluid.core.VarDesc.VarType.INT64
paddle.fluid.core.VarDesc.VarType.INT8
paddle.fluid.core.VarDesc.VarType.LOD_RANK_TABLE
paddle.fluid.core.VarDesc.VarType.LOD_TENSOR
paddle.fluid.core.VarDesc.VarType.LOD_TENSOR_ARRAY
paddle.fluid.core.VarDesc.VarType.PLACE_LIST
paddle.fluid.core.VarDesc.VarType.RAW
paddle.fluid.core.VarDesc.VarType.READER
paddle.fluid.core.VarDesc.VarType.SELECTED_ROWS
paddle.fluid.core.VarDesc.VarType.STEP_SCOPES
paddle.fluid.core.VarDesc.VarType.STRING
paddle.fluid.core.VarDesc.VarType.STRINGS
paddle.fluid.core.VarDesc.VarType.UINT8
paddle.fluid.core.VarDesc.VarType.VOCAB
paddle.fluid.core.VarDesc.VarType.name
paddle.fluid.core.VarDesc.VarType.value
paddle.fluid.core.VarDesc.dtype
paddle.fluid.core.VarDesc.is_parameter
paddle.fluid.core.VarDesc.lod_level
paddle.fluid.core.VarDesc.name
paddle.fluid.core.VarDesc.need_check_feed
paddle.fluid.core.VarDesc.persistable
paddle.fluid.core.VarDesc.set_dtype
paddle.fluid.core.VarDesc.set_is_parameter
paddle.fluid.core.VarDesc.set_lod_level
paddle.fluid.core.VarDesc.set_need_check_feed
paddle.fluid.core.VarDesc.set_persistable
paddle.fluid.core.VarDesc.set_shape
paddle.fluid.core.VarDesc.set_stop_gradient
paddle.fluid.core.VarDesc.set_type
paddle.fluid.core.VarDesc.shape
paddle.fluid.core.VarDesc.stop_gradient
paddle.fluid.core.VarDesc.type
paddle.fluid.core.Variable
paddle.fluid.core.Variable.get_map_tensor
paddle.fluid.core.Variable.get_selected_rows
paddle.fluid.core.Variable.get_tensor
paddle.fluid.core.Variable.set_vocab
paddle.fluid.core.XPUPlace(device_id)
paddle.fluid.core.ZeroCopyTensor(name, dtype, shape, is_input)
paddle.fluid.core.ZeroCopyTensor.copy_from_cpu(self, data)
paddle.fluid.core.ZeroCopyTensor.copy_strings_from_cpu(self, data)
paddle.fluid.core.ZeroCopyTensor.copy_to_cpu(self)
paddle.fluid.core.ZeroCopyTensor.lod(self)
paddle.fluid.core.ZeroCopyTensor.reshape(self, shape)
paddle.fluid.core.ZeroCopyTensor.set_lod(self, lod)
paddle.fluid.core.ZeroCopyTensor.shape(self)
paddle.fluid.core.ZeroCopyTensor.share_external_data(self, data)
paddle.fluid.core.ZeroCopyTensor.type(self)
paddle.fluid.core.create_paddle_predictor(config)
paddle.fluid.core.get_cuda_device_count()
paddle.fluid.core.grad_var_suffix()
paddle.fluid.core.is_compiled_with_cuda()
paddle.fluid.core.is_compiled_with_ngraph()
paddle.fluid.core.is_compiled_with_xpu()
paddle.fluid.core.op_proto_and_checker_maker
paddle.fluid.core.paddle_dtype_size(dtype)
paddle.fluid.core.take_engine_log
paddle.fluid.core.vector_levels
paddle.fluid.cpu_places(device_count=None)
paddle.fluid.create_lod_tensor(data, recursive_seq_lens, place)
paddle.fluid.create_random_int_lodtensor(recursive_seq_lens, base_shape, place, low, high)
paddle.fluid.cuda_pinned_places(device_count=None)
paddle.fluid.cuda_places(device_ids=None)
paddle.fluid.data(name, shape, dtype='float32', lod_level=0)
paddle.fluid.data_feeder
paddle.fluid.data_feeder.DataFeeder(feed_list, place, program=None)
paddle.fluid.data_feeder.convert_dtype(dtype)
paddle.fluid.dataset
paddle.fluid.dataset.DatasetBase()
paddle.fluid.dataset.DatasetBase.set_batch_size(self, batch_size)
paddle.fluid.dataset.DatasetBase.set_filelist(self, filelist)
paddle.fluid.dataset.DatasetBase.set_pipe_command(self, pipe_command)
paddle.fluid.dataset.DatasetBase.set_thread(self, thread_num)
paddle.fluid.dataset.DatasetBase.set_use_var(self, var_list)
paddle.fluid.dataset.DatasetFactory()
paddle.fluid.dataset.InMemoryDataset()
paddle.fluid.dataset.QueueDataset()
paddle.fluid.debugger
paddle.fluid.debugger.draw_block_graphviz(block, highlights=None, path='./temp.dot')
paddle.fluid.debugger.draw_programs(programs, path)
paddle.fluid.debugger.pprint_block_codes(block_desc, show_backward=False)
paddle.fluid.debugger.pprint_program_codes(program_desc)
paddle.fluid.default_main_program()
paddle.fluid.default_startup_program()
paddle.fluid.device_guard(device=None)
paddle.fluid.embedding(input, size, is_sparse=False, is_distributed=False, padding_idx=None, param_attr=None, dtype='float32')
paddle.fluid.evaluator
paddle.fluid.evaluator.ChunkEvaluator(input, label, chunk_scheme, num_chunk_types, excluded_chunk_types=None)
paddle.fluid.evaluator.ChunkEvaluator.eval(self, executor, eval_program=None)
paddle.fluid.evaluator.ChunkEvaluator.reset(self, executor, reset_program=None)
paddle.fluid.evaluator.DetectionMAP(input, gt_label, gt_box, gt_difficult=None, class_num=None, background_label=0, overlap_threshold=0.5, evaluate_difficult=True, ap_version='integral')
paddle.fluid.evaluator.DetectionMAP.get_map_var(self)
paddle.fluid.evaluator.DetectionMAP.reset(self, executor, reset_program=None)
paddle.fluid.evaluator.EditDistance(input, label, ignored_tokens=None, **kwargs)
paddle.fluid.evaluator.EditDistance.eval(self, executor, eval_program=None)
paddle.fluid.evaluator.EditDistance.reset(self, executor, reset_program=None)
paddle.fluid.evaluator.Evaluator(name, **kwargs)
paddle.fluid.evaluator.Evaluator.reset(self, executor, reset_program=None)
paddle.fluid.executor
paddle.fluid.executor.Executor(place=None)
paddle.fluid.executor.FetchHandler(var_dict=None, period_secs=60)
paddle.fluid.executor.FetchHandler.handler(self, res_dict)
paddle.fluid.executor.global_scope()
paddle.fluid.executor.scope_guard(scope)
paddle.fluid.framework
paddle.fluid.framework.Block(program, idx)
paddle.fluid.framework.Block.all_parameters(self)
paddle.fluid.framework.Block.append_op(self, type, inputs=None, outputs=None, attrs=None, stop_gradient=False)
paddle.fluid.framework.Block.create_parameter(self, *args, **kwargs)
paddle.fluid.framework.Block.create_var(self, *args, **kwargs)
paddle.fluid.framework.Block.has_var(self, name)
paddle.fluid.framework.Block.idx
paddle.fluid.framework.Block.iter_parameters(self)
paddle.fluid.framework.Block.parent_idx
paddle.fluid.framework.Block.to_string(self, throw_on_error, with_details=False)
paddle.fluid.framework.Block.var(self, name)
paddle.fluid.framework.Operator(block, desc)
paddle.fluid.framework.Operator.all_attrs(self)
paddle.fluid.framework.Operator.attr(self, name)
paddle.fluid.framework.Operator.attr_names
paddle.fluid.framework.Operator.has_attr(self, name)
paddle.fluid.framework.Operator.idx
paddle.fluid.framework.Operator.input(self, name)
paddle.fluid.framework.Operator.input_arg_names
paddle.fluid.framework.Operator.input_names
paddle.fluid.framework.Operator.output(self, name)
paddle.fluid.framework.Operator.output_arg_names
paddle.fluid.framework.Operator.output_names
paddle.fluid.framework.Operator.to_string(self, throw_on_error)
paddle.fluid.framework.Operator.type
paddle.fluid.framework.Parameter(block, shape, dtype, **kwargs)
paddle.fluid.framework.Parameter.astype(self, dtype)
paddle.fluid.framework.Parameter.belong_to_optimizer
paddle.fluid.framework.Parameter.do_model_average
paddle.fluid.framework.Parameter.dtype
paddle.fluid.framework.Parameter.error_clip
paddle.fluid.framework.Parameter.grad_name
paddle.fluid.framework.Parameter.gradient_clip_attr
paddle.fluid.framework.Parameter.is_data
paddle.fluid.framework.Parameter.is_distributed
paddle.fluid.framework.Parameter.lod_level
paddle.fluid.framework.Parameter.op
paddle.fluid.framework.Parameter.persistable
paddle.fluid.framework.Parameter.regularizer
paddle.fluid.framework.Parameter.shape
paddle.fluid.framework.Parameter.stop_gradient
paddle.fluid.framework.Parameter.to_string(self, throw_on_error, with_details=False)
paddle.fluid.framework.Parameter.trainable
paddle.fluid.framework.Parameter.type
paddle.fluid.framework.Program()
paddle.fluid.framework.Variable(block, type='<VarType>', name=None, shape=None, dtype=None, lod_level=None, capacity=None, persistable=None, error_clip=None, stop_gradient=False, is_data=False, need_check_feed=False, belong_to_optimizer=False, **kwargs)
paddle.fluid.framework._get_var(name, program=None)
paddle.fluid.framework.convert_np_dtype_to_dtype_(np_dtype)
paddle.fluid.framework.cpu_places(device_count=None)
paddle.fluid.framework.cuda_pinned_places(device_count=None)
paddle.fluid.framework.cuda_places(device_ids=None)
paddle.fluid.framework.default_main_program()
paddle.fluid.framework.default_startup_program()
paddle.fluid.framework.device_guard(device=None)
paddle.fluid.framework.dtype_is_floating(dtype)
paddle.fluid.framework.get_flags(flags)
paddle.fluid.framework.grad_var_name(var_name)
paddle.fluid.framework.in_dygraph_mode()
paddle.fluid.framework.is_compiled_with_cuda()
paddle.fluid.framework.name_scope(prefix=None)
paddle.fluid.framework.program_guard(main_program, startup_program=None)
paddle.fluid.framework.require_version(min_version, max_version=None)
paddle.fluid.framework.set_flags(flags)
paddle.fluid.framework.switch_main_program(program)
paddle.fluid.framework.switch_startup_program(program)
paddle.fluid.get_flags(flags)
paddle.fluid.global_scope()
paddle.fluid.gradients(targets, inputs, target_gradients=None, no_grad_set=None)
paddle.fluid.in_dygraph_mode()
paddle.fluid.incubate
paddle.fluid.incubate.data_generator
paddle.fluid.incubate.data_generator.DataGenerator()
paddle.fluid.incubate.data_generator.DataGenerator.batch_size_
paddle.fluid.incubate.data_generator.DataGenerator.generate_batch(self, samples)
paddle.fluid.incubate.data_generator.DataGenerator.generate_sample(self, line)
paddle.fluid.incubate.data_generator.DataGenerator.run_from_memory(self)
paddle.fluid.incubate.data_generator.DataGenerator.run_from_stdin(self)
paddle.fluid.incubate.data_generator.DataGenerator.set_batch(self, batch_size)
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator()
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator.batch_size_
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator.generate_batch(self, samples)
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator.generate_sample(self, line)
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator.run_from_memory(self)
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator.run_from_stdin(self)
paddle.fluid.incubate.data_generator.MultiSlotDataGenerator.set_batch(self, batch_size)
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator()
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator.batch_size_
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator.generate_batch(self, samples)
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator.generate_sample(self, line)
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator.run_from_memory(self)
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator.run_from_stdin(self)
paddle.fluid.incubate.data_generator.MultiSlotStringDataGenerator.set_batch(self, batch_size)
paddle.fluid.incubate.fleet
paddle.fluid.incubate.fleet.automatic
paddle.fluid.incubate.fleet.automatic.fleet_from_environment()
paddle.fluid.incubate.fleet.base
paddle.fluid.incubate.fleet.base.fleet_base
paddle.fluid.incubate.fleet.base.fleet_base.DistributedOptimizer(optimizer, strategy=None)
paddle.fluid.incubate.fleet.base.fleet_base.DistributedOptimizer.apply_gradients(self, params_grads)
paddle.fluid.incubate.fleet.base.fleet_base.DistributedOptimizer.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet(mode)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.all_reduce_worker(self, input, output)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.barrier_worker(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.distributed_optimizer(self, optimizer, strategy=None)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.init(self, role_maker=None)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.init_server(self, model_dir=None)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.init_worker(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.is_first_worker(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.is_server(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.is_worker(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.run_server(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.save_inference_model(self, executor, dirname, feeded_var_names, target_vars, main_program=None, export_for_deployment=True)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.save_persistables(self, executor, dirname, main_program=None)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.server_endpoints(self, to_string=False)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.server_index(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.server_num(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.split_files(self, files)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.stop_worker(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.worker_endpoints(self, to_string=False)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.worker_index(self)
paddle.fluid.incubate.fleet.base.fleet_base.Fleet.worker_num(self)
paddle.fluid.incubate.fleet.base.fleet_base.Mode()
paddle.fluid.incubate.fleet.base.fleet_base.Mode.COLLECTIVE
paddle.fluid.incubate.fleet.base.fleet_base.Mode.PSLIB
paddle.fluid.incubate.fleet.base.fleet_base.Mode.TRANSPILER
paddle.fluid.incubate.fleet.base.mode
paddle.fluid.incubate.fleet.base.mode.Mode()
paddle.fluid.incubate.fleet.base.role_maker
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker(is_collective=False)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.all_gather(self, input)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.all_reduce_worker(self, input, output, mode='sum')
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.barrier_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.generate_role(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.get_pserver_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.get_trainer_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.is_first_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.is_server(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.is_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.server_index(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.to_string(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.worker_index(self)
paddle.fluid.incubate.fleet.base.role_maker.PaddleCloudRoleMaker.worker_num(self)
paddle.fluid.incubate.fleet.base.role_maker.Role()
paddle.fluid.incubate.fleet.base.role_maker.Role.SERVER
paddle.fluid.incubate.fleet.base.role_maker.Role.WORKER
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase()
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.all_gather(self, input)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.all_reduce_worker(self, input, output, mode='sum')
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.barrier_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.generate_role(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.get_pserver_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.get_trainer_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.is_first_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.is_server(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.is_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.server_index(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.to_string(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.worker_index(self)
paddle.fluid.incubate.fleet.base.role_maker.RoleMakerBase.worker_num(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker(current_id=0, worker_endpoints=None)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.all_gather(self, input)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.all_reduce_worker(self, input, output, mode='sum')
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.barrier_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.generate_role(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.get_pserver_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.get_trainer_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.is_first_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.is_server(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.is_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.server_index(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.to_string(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.worker_index(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedCollectiveRoleMaker.worker_num(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker(current_id=0, role=1, worker_num=0, server_endpoints=None)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.all_gather(self, input)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.all_reduce_worker(self, input, output, mode='sum')
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.barrier_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.generate_role(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.get_pserver_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.get_trainer_endpoints(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.is_first_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.is_server(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.is_worker(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.server_index(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.to_string(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.worker_index(self)
paddle.fluid.incubate.fleet.base.role_maker.UserDefinedRoleMaker.worker_num(self)
paddle.fluid.incubate.fleet.collective
paddle.fluid.incubate.fleet.collective.Collective()
paddle.fluid.incubate.fleet.collective.Collective.all_reduce_worker(self, input, output)
paddle.fluid.incubate.fleet.collective.Collective.barrier_worker(self)
paddle.fluid.incubate.fleet.collective.Collective.clean_redundant_check_points(self, root_path, fs='<LocalFS>', checkpoint_num=1)
paddle.fluid.incubate.fleet.collective.Collective.distributed_optimizer(self, optimizer, strategy=None)
paddle.fluid.incubate.fleet.collective.Collective.init(self, role_maker=None)
paddle.fluid.incubate.fleet.collective.Collective.init_server(self, model_dir=None)
paddle.fluid.incubate.fleet.collective.Collective.init_worker(self)
paddle.fluid.incubate.fleet.collective.Collective.is_first_worker(self)
paddle.fluid.incubate.fleet.collective.Collective.is_server(self)
paddle.fluid.incubate.fleet.collective.Collective.is_worker(self)
paddle.fluid.incubate.fleet.collective.Collective.load_check_point(self, executor, path, trainer_id, main_program=None, fs='<LocalFS>', local_cache_path='.cache', ignore_empty=True)
paddle.fluid.incubate.fleet.collective.Collective.run_server(self)
paddle.fluid.incubate.fleet.collective.Collective.save_check_point(self, executor, path, train_status, main_program=None, fs='<LocalFS>', local_cache_path='.cache', remain_all_checkpoint=True)
paddle.fluid.incubate.fleet.collective.Collective.save_inference_model(self, executor, dirname, feeded_var_names=None, target_vars=None, main_program=None, export_for_deployment=True)
paddle.fluid.incubate.fleet.collective.Collective.save_persistables(self, executor, dirname, main_program=None, filename=None)
paddle.fluid.incubate.fleet.collective.Collective.server_endpoints(self, to_string=False)
paddle.fluid.incubate.fleet.collective.Collective.server_index(self)
paddle.fluid.incubate.fleet.collective.Collective.server_num(self)
paddle.fluid.incubate.fleet.collective.Collective.split_files(self, files)
paddle.fluid.incubate.fleet.collective.Collective.stop_worker(self)
paddle.fluid.incubate.fleet.collective.Collective.worker_endpoints(self, to_string=False)
paddle.fluid.incubate.fleet.collective.Collective.worker_index(self)
paddle.fluid.incubate.fleet.collective.Collective.worker_num(self)
paddle.fluid.incubate.fleet.collective.CollectiveOptimizer(optimizer, strategy='<DistributedStrategy>')
paddle.fluid.incubate.fleet.collective.CollectiveOptimizer.apply_gradients(self, params_grads)
paddle.fluid.incubate.fleet.collective.CollectiveOptimizer.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.incubate.fleet.collective.CollectiveOptimizer.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.incubate.fleet.collective.DistributedStrategy(gradient_scale_strategy='<_GradientScale>', reduce_strategy='<_Reduce>', sync_batch_norm=False, async_mode=False, num_trainers=1, trainer_id=0, cache_runtime_context=False, debug_graphviz_path='', enable_auto_fusion=False, enable_backward_optimizer_op_deps=True, enable_inplace=True, enable_sequential_execution=False, fuse_all_optimizer_ops=False, fuse_all_reduce_ops=True, fuse_bn_act_ops=False, fuse_broadcast_ops=True, fuse_elewise_add_act_ops=False, fuse_relu_depthwise_conv=False, hierarchical_allreduce_inter_nranks=0, is_distribution=False, memory_optimize=None, mkldnn_enabled_op_types='<_HAS_DEFAULT_FACTORY_CLASS>', nccl_comm_num=1, remove_unnecessary_lock=True, trainers_endpoints='<_HAS_DEFAULT_FACTORY_CLASS>', use_hierarchical_allreduce=False, mode='nccl2', collective_mode=None, use_local_sgd=False, use_amp=False, amp_loss_scaling=32768, use_dist_fc=False, dist_fc_config=None, forward_recompute=False, recompute_checkpoints='<_HAS_DEFAULT_FACTORY_CLASS>', exec_strategy='<_HAS_DEFAULT_FACTORY_CLASS>')
paddle.fluid.incubate.fleet.collective.DistributedStrategy.GradientScaleStrategy(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.incubate.fleet.collective.DistributedStrategy.ReduceStrategy(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.fluid.incubate.fleet.collective.DistributedStrategy.amp_loss_scaling
paddle.fluid.incubate.fleet.collective.DistributedStrategy.async_mode
paddle.fluid.incubate.fleet.collective.DistributedStrategy.cache_runtime_context
paddle.fluid.incubate.fleet.collective.DistributedStrategy.collective_mode
paddle.fluid.incubate.fleet.collective.DistributedStrategy.debug_graphviz_path
paddle.fluid.incubate.fleet.collective.DistributedStrategy.dist_fc_config
paddle.fluid.incubate.fleet.collective.DistributedStrategy.enable_auto_fusion
paddle.fluid.incubate.fleet.collective.DistributedStrategy.enable_backward_optimizer_op_deps
paddle.fluid.incubate.fleet.collective.DistributedStrategy.enable_inplace
paddle.fluid.incubate.fleet.collective.DistributedStrategy.enable_sequential_execution
paddle.fluid.incubate.fleet.collective.DistributedStrategy.exec_strategy
paddle.fluid.incubate.fleet.collective.DistributedStrategy.forward_recompute
paddle.fluid.incubate.fleet.collective.DistributedStrategy.fuse_all_optimizer_ops
paddle.fluid.incubate.fleet.collective.DistributedStrategy.fuse_all_reduce_ops
paddle.fluid.incubate.fleet.collective.DistributedStrategy.fuse_bn_act_ops
paddle.fluid.incubate.fleet.collective.DistributedStrategy.fuse_broadcast_ops
paddle.fluid.incubate.fleet.collective.DistributedStrategy.fuse_elewise_add_act_ops
paddle.fluid.incubate.fleet.collective.DistributedStrategy.fuse_relu_depthwise_conv
paddle.fluid.incubate.fleet.collective.DistributedStrategy.gradient_scale_strategy
paddle.fluid.incubate.fleet.collective.DistributedStrategy.hierarchical_allreduce_inter_nranks
paddle.fluid.incubate.fleet.collective.DistributedStrategy.is_distribution
paddle.fluid.incubate.fleet.collective.DistributedStrategy.memory_optimize
paddle.fluid.incubate.fleet.collective.DistributedStrategy.mkldnn_enabled_op_types
paddle.fluid.incubate.fleet.collective.DistributedStrategy.mode
paddle.fluid.incubate.fleet.collective.DistributedStrategy.nccl_comm_num
paddle.fluid.incubate.fleet.collective.DistributedStrategy.num_trainers
paddle.fluid.incubate.fleet.collective.DistributedStrategy.recompute_checkpoints
paddle.fluid.incubate.fleet.collective.DistributedStrategy.reduce_strategy
paddle.fluid.incubate.fleet.collective.DistributedStrategy.remove_unnecessary_lock
paddle.fluid.incubate.fleet.collective.DistributedStrategy.sync_batch_norm
paddle.fluid.incubate.fleet.collective.DistributedStrategy.trainer_id
paddle.fluid.incubate.fleet.collective.DistributedStrategy.trainers_endpoints
paddle.fluid.incubate.fleet.collective.DistributedStrategy.use_amp
paddle.fluid.incubate.fleet.collective.DistributedStrategy.use_dist_fc
paddle.fluid.incubate.fleet.collective.DistributedStrategy.use_hierarchical_allreduce
paddle.fluid.incubate.fleet.collective.DistributedStrategy.use_local_sgd
paddle.fluid.incubate.fleet.collective.TrainStatus(epoch_no=-1)
paddle.fluid.incubate.fleet.collective.TrainStatus.next(self)
paddle.fluid.incubate.fleet.collective.fleet
paddle.fluid.incubate.fleet.parameter_server
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.get_build_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.get_execute_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.get_program_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.get_server_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.get_trainer_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.set_build_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.set_execute_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.set_program_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.set_server_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.AsyncStrategy.set_trainer_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.get_build_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.get_execute_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.get_program_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.get_server_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.get_trainer_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.set_build_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.set_execute_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.set_program_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.set_server_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedStrategy.set_trainer_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.all_reduce_worker(self, input, output)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.barrier_worker(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.distributed_optimizer(self, optimizer, strategy=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.init(self, role_maker=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.init_server(self, model_dir=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.init_worker(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.is_first_worker(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.is_server(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.is_worker(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.run_server(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.save_inference_model(self, executor, dirname, feeded_var_names, target_vars, main_program=None, export_for_deployment=True)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.save_persistables(self, executor, dirname, main_program=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.server_endpoints(self, to_string=False)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.server_index(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.server_num(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.split_files(self, files)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.stop_worker(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.worker_endpoints(self, to_string=False)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.worker_index(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.DistributedTranspiler.worker_num(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy(update_frequency=100)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.get_build_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.get_execute_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.get_program_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.get_server_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.get_trainer_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.set_build_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.set_execute_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.set_program_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.set_server_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.GeoStrategy.set_trainer_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.get_build_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.get_execute_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.get_program_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.get_server_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.get_trainer_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.set_build_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.set_execute_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.set_program_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.set_server_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.HalfAsyncStrategy.set_trainer_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.StrategyFactory()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.StrategyFactory.create_async_strategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.StrategyFactory.create_geo_strategy(update_frequency=100)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.StrategyFactory.create_half_async_strategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.StrategyFactory.create_sync_strategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.get_build_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.get_execute_strategy(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.get_program_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.get_server_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.get_trainer_runtime_config(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.set_build_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.set_execute_strategy(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.set_program_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.set_server_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.SyncStrategy.set_trainer_runtime_config(self, config)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.TrainerRuntimeConfig()
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.TrainerRuntimeConfig.get_communicator_flags(self)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.TranspilerOptimizer(optimizer, strategy=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.TranspilerOptimizer.apply_gradients(self, params_grads)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.TranspilerOptimizer.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.TranspilerOptimizer.minimize(self, loss, scopes=None, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.incubate.fleet.parameter_server.distribute_transpiler.fleet
paddle.fluid.initializer
paddle.fluid.initializer.Bilinear()
paddle.fluid.initializer.BilinearInitializer()
paddle.fluid.initializer.Constant(value=0.0, force_cpu=False)
paddle.fluid.initializer.ConstantInitializer(value=0.0, force_cpu=False)
paddle.fluid.initializer.Initializer()
paddle.fluid.initializer.MSRA(uniform=True, fan_in=None, seed=0)
paddle.fluid.initializer.MSRAInitializer(uniform=True, fan_in=None, seed=0)
paddle.fluid.initializer.Normal(loc=0.0, scale=1.0, seed=0)
paddle.fluid.initializer.NormalInitializer(loc=0.0, scale=1.0, seed=0)
paddle.fluid.initializer.NumpyArrayInitializer(value)
paddle.fluid.initializer.TruncatedNormal(loc=0.0, scale=1.0, seed=0)
paddle.fluid.initializer.TruncatedNormalInitializer(loc=0.0, scale=1.0, seed=0)
paddle.fluid.initializer.Uniform(low=-1.0, high=1.0, seed=0, diag_num=0, diag_step=0, diag_val=1.0)
paddle.fluid.initializer.UniformInitializer(low=-1.0, high=1.0, seed=0, diag_num=0, diag_step=0, diag_val=1.0)
paddle.fluid.initializer.Xavier(uniform=True, fan_in=None, fan_out=None, seed=0)
paddle.fluid.initializer.XavierInitializer(uniform=True, fan_in=None, fan_out=None, seed=0)
paddle.fluid.input
paddle.fluid.input.embedding(input, size, is_sparse=False, is_distributed=False, padding_idx=None, param_attr=None, dtype='float32')
paddle.fluid.input.one_hot(input, depth, allow_out_of_range=False)
paddle.fluid.install_check
paddle.fluid.install_check.run_check()
paddle.fluid.io
paddle.fluid.io.ComposeNotAligned
paddle.fluid.io.DataLoader()
paddle.fluid.io.DataLoader.from_dataset(dataset, places, drop_last=True)
paddle.fluid.io.DataLoader.from_generator(feed_list=None, capacity=None, use_double_buffer=True, iterable=True, return_list=False, use_multiprocess=False, drop_last=True)
paddle.fluid.io.PyReader(feed_list=None, capacity=None, use_double_buffer=True, iterable=True, return_list=False)
paddle.fluid.io.PyReader.decorate_batch_generator(self, reader, places=None)
paddle.fluid.io.PyReader.decorate_sample_generator(self, sample_generator, batch_size, drop_last=True, places=None)
paddle.fluid.io.PyReader.decorate_sample_list_generator(self, reader, places=None)
paddle.fluid.io.PyReader.iterable
paddle.fluid.io.PyReader.next(self)
paddle.fluid.io.PyReader.queue
paddle.fluid.io.PyReader.reset(self)
paddle.fluid.io.PyReader.set_batch_generator(self, reader, places=None)
paddle.fluid.io.PyReader.set_sample_generator(self, reader, batch_size, drop_last=True, places=None)
paddle.fluid.io.PyReader.set_sample_list_generator(self, reader, places=None)
paddle.fluid.io.PyReader.start(self)
paddle.fluid.io.append_fetch_ops(inference_program, fetch_target_names, fetch_holder_name='fetch')
paddle.fluid.io.batch(reader, batch_size, drop_last=False)
paddle.fluid.io.buffered(reader, size)
paddle.fluid.io.cache(reader)
paddle.fluid.io.chain(*readers)
paddle.fluid.io.compose(*readers, **kwargs)
paddle.fluid.io.firstn(reader, n)
paddle.fluid.io.get_inference_program(target_vars, main_program=None)
paddle.fluid.io.get_parameter_value(para, executor)
paddle.fluid.io.get_parameter_value_by_name(name, executor, program=None)
paddle.fluid.io.get_program_parameter(program)
paddle.fluid.io.get_program_persistable_vars(program)
paddle.fluid.io.is_belong_to_optimizer(var)
paddle.fluid.io.is_parameter(var)
paddle.fluid.io.is_persistable(var)
paddle.fluid.io.load(program, model_path, executor=None, var_list=None)
paddle.fluid.io.load_inference_model(dirname, executor, model_filename=None, params_filename=None, pserver_endpoints=None)
paddle.fluid.io.load_params(executor, dirname, main_program=None, filename=None)
paddle.fluid.io.load_persistables(executor, dirname, main_program=None, filename=None)
paddle.fluid.io.load_program_state(model_path, var_list=None)
paddle.fluid.io.load_vars(executor, dirname, main_program=None, vars=None, predicate=None, filename=None)
paddle.fluid.io.map_readers(func, *readers)
paddle.fluid.io.multiprocess_reader(readers, use_pipe=True, queue_size=1000)
paddle.fluid.io.prepend_feed_ops(inference_program, feed_target_names, feed_holder_name='feed')
paddle.fluid.io.save(program, model_path)
paddle.fluid.io.save_inference_model(dirname, feeded_var_names, target_vars, executor, main_program=None, model_filename=None, params_filename=None, export_for_deployment=True, program_only=False)
paddle.fluid.io.save_params(executor, dirname, main_program=None, filename=None)
paddle.fluid.io.save_persistables(executor, dirname, main_program=None, filename=None)
paddle.fluid.io.save_vars(executor, dirname, main_program=None, vars=None, predicate=None, filename=None)
paddle.fluid.io.set_program_state(program, state_dict)
paddle.fluid.io.shuffle(reader, buf_size)
paddle.fluid.io.xmap_readers(mapper, reader, process_num, buffer_size, order=False)
paddle.fluid.is_compiled_with_cuda()
paddle.fluid.is_compiled_with_xpu()
paddle.fluid.layer_helper
paddle.fluid.layer_helper.LayerHelper(layer_type, **kwargs)
paddle.fluid.layer_helper.LayerHelper.append_activation(self, input_var)
paddle.fluid.layer_helper.LayerHelper.append_bias_op(self, input_var, dim_start=1, dim_end=None)
paddle.fluid.layer_helper.LayerHelper.append_op(self, *args, **kwargs)
paddle.fluid.layer_helper.LayerHelper.bias_attr
paddle.fluid.layer_helper.LayerHelper.create_global_variable(self, persistable=False, *args, **kwargs)
paddle.fluid.layer_helper.LayerHelper.create_or_get_global_variable(self, name, *args, **kwargs)
paddle.fluid.layer_helper.LayerHelper.create_parameter(self, attr, shape, dtype, is_bias=False, default_initializer=None, stop_gradient=False, type='<VarType>')
paddle.fluid.layer_helper.LayerHelper.create_variable(self, *args, **kwargs)
paddle.fluid.layer_helper.LayerHelper.create_variable_for_type_inference(self, dtype=None, stop_gradient=False)
paddle.fluid.layer_helper.LayerHelper.get_parameter(self, name)
paddle.fluid.layer_helper.LayerHelper.input(self, input_param_name='input')
paddle.fluid.layer_helper.LayerHelper.input_dtype(self, input_param_name='input')
paddle.fluid.layer_helper.LayerHelper.iter_inputs_and_params(self, input_param_name='input')
paddle.fluid.layer_helper.LayerHelper.main_program
paddle.fluid.layer_helper.LayerHelper.multiple_input(self, input_param_name='input')
paddle.fluid.layer_helper.LayerHelper.multiple_param_attr(self, length)
paddle.fluid.layer_helper.LayerHelper.param_attr
paddle.fluid.layer_helper.LayerHelper.set_variable_initializer(self, var, initializer)
paddle.fluid.layer_helper.LayerHelper.startup_program
paddle.fluid.layers
paddle.fluid.layers.BasicDecoder(cell, helper, output_fn=None)
paddle.fluid.layers.BasicDecoder.OutputWrapper(cell_outputs, sample_ids)
paddle.fluid.layers.BasicDecoder.OutputWrapper.cell_outputs
paddle.fluid.layers.BasicDecoder.OutputWrapper.sample_ids
paddle.fluid.layers.BasicDecoder.finalize(self, outputs, final_states, sequence_lengths)
paddle.fluid.layers.BasicDecoder.initialize(self, initial_cell_states)
paddle.fluid.layers.BasicDecoder.step(self, time, inputs, states, **kwargs)
paddle.fluid.layers.BeamSearchDecoder(cell, start_token, end_token, beam_size, embedding_fn=None, output_fn=None)
paddle.fluid.layers.BeamSearchDecoder.OutputWrapper(scores, predicted_ids, parent_ids)
paddle.fluid.layers.BeamSearchDecoder.OutputWrapper.parent_ids
paddle.fluid.layers.BeamSearchDecoder.OutputWrapper.predicted_ids
paddle.fluid.layers.BeamSearchDecoder.OutputWrapper.scores
paddle.fluid.layers.BeamSearchDecoder.StateWrapper(cell_states, log_probs, finished, lengths)
paddle.fluid.layers.BeamSearchDecoder.StateWrapper.cell_states
paddle.fluid.layers.BeamSearchDecoder.StateWrapper.finished
paddle.fluid.layers.BeamSearchDecoder.StateWrapper.lengths
paddle.fluid.layers.BeamSearchDecoder.StateWrapper.log_probs
paddle.fluid.layers.BeamSearchDecoder.finalize(self, outputs, final_states, sequence_lengths)
paddle.fluid.layers.BeamSearchDecoder.initialize(self, initial_cell_states)
paddle.fluid.layers.BeamSearchDecoder.step(self, time, inputs, states, **kwargs)
paddle.fluid.layers.BeamSearchDecoder.tile_beam_merge_with_batch(x, beam_size)
paddle.fluid.layers.Categorical(logits)
paddle.fluid.layers.Categorical.entropy(self)
paddle.fluid.layers.Categorical.kl_divergence(self, other)
paddle.fluid.layers.DecodeHelper()
paddle.fluid.layers.DecodeHelper.initialize(self)
paddle.fluid.layers.DecodeHelper.next_inputs(self, time, outputs, states, sample_ids)
paddle.fluid.layers.DecodeHelper.sample(self, time, outputs, states)
paddle.fluid.layers.Decoder()
paddle.fluid.layers.Decoder.finalize(self, outputs, final_states, sequence_lengths)
paddle.fluid.layers.Decoder.initialize(self, inits)
paddle.fluid.layers.Decoder.step(self, time, inputs, states, **kwargs)
paddle.fluid.layers.DynamicRNN(name=None)
paddle.fluid.layers.DynamicRNN.block(self)
paddle.fluid.layers.DynamicRNN.memory(self, init=None, shape=None, value=0.0, need_reorder=False, dtype='float32')
paddle.fluid.layers.DynamicRNN.output(self, *outputs)
paddle.fluid.layers.DynamicRNN.static_input(self, x)
paddle.fluid.layers.DynamicRNN.step_input(self, x, level=0)
paddle.fluid.layers.DynamicRNN.update_memory(self, ex_mem, new_mem)
paddle.fluid.layers.GRUCell(hidden_size, param_attr=None, bias_attr=None, gate_activation=None, activation=None, dtype='float32', name='GRUCell')
paddle.fluid.layers.GRUCell.call(self, inputs, states)
paddle.fluid.layers.GRUCell.get_initial_states(self, batch_ref, shape=None, dtype='float32', init_value=0, batch_dim_idx=0)
paddle.fluid.layers.GRUCell.state_dtype
paddle.fluid.layers.GRUCell.state_shape
paddle.fluid.layers.GreedyEmbeddingHelper(embedding_fn, start_tokens, end_token)
paddle.fluid.layers.GreedyEmbeddingHelper.initialize(self)
paddle.fluid.layers.GreedyEmbeddingHelper.next_inputs(self, time, outputs, states, sample_ids)
paddle.fluid.layers.GreedyEmbeddingHelper.sample(self, time, outputs, states)
paddle.fluid.layers.IfElse(cond, name=None)
paddle.fluid.layers.IfElse.false_block(self)
paddle.fluid.layers.IfElse.input(self, x)
paddle.fluid.layers.IfElse.output(self, *outs)
paddle.fluid.layers.IfElse.true_block(self)
paddle.fluid.layers.LSTMCell(hidden_size, param_attr=None, bias_attr=None, gate_activation=None, activation=None, forget_bias=1.0, dtype='float32', name='LSTMCell')
paddle.fluid.layers.LSTMCell.call(self, inputs, states)
paddle.fluid.layers.LSTMCell.get_initial_states(self, batch_ref, shape=None, dtype='float32', init_value=0, batch_dim_idx=0)
paddle.fluid.layers.LSTMCell.state_dtype
paddle.fluid.layers.LSTMCell.state_shape
paddle.fluid.layers.MultivariateNormalDiag(loc, scale)
paddle.fluid.layers.MultivariateNormalDiag.entropy(self)
paddle.fluid.layers.MultivariateNormalDiag.kl_divergence(self, other)
paddle.fluid.layers.Normal(loc, scale)
paddle.fluid.layers.Normal.entropy(self)
paddle.fluid.layers.Normal.kl_divergence(self, other)
paddle.fluid.layers.Normal.log_prob(self, value)
paddle.fluid.layers.Normal.sample(self, shape, seed=0)
paddle.fluid.layers.Print(input, first_n=-1, message=None, summarize=20, print_tensor_name=True, print_tensor_type=True, print_tensor_shape=True, print_tensor_lod=True, print_phase='both')
paddle.fluid.layers.RNNCell()
paddle.fluid.layers.RNNCell.call(self, inputs, states, **kwargs)
paddle.fluid.layers.RNNCell.get_initial_states(self, batch_ref, shape=None, dtype='float32', init_value=0, batch_dim_idx=0)
paddle.fluid.layers.RNNCell.state_dtype
paddle.fluid.layers.RNNCell.state_shape
paddle.fluid.layers.SampleEmbeddingHelper(embedding_fn, start_tokens, end_token, softmax_temperature=None, seed=None)
paddle.fluid.layers.SampleEmbeddingHelper.initialize(self)
paddle.fluid.layers.SampleEmbeddingHelper.next_inputs(self, time, outputs, states, sample_ids)
paddle.fluid.layers.SampleEmbeddingHelper.sample(self, time, outputs, states)
paddle.fluid.layers.StaticRNN(name=None)
paddle.fluid.layers.StaticRNN.memory(self, init=None, shape=None, batch_ref=None, init_value=0.0, init_batch_dim_idx=0, ref_batch_dim_idx=1)
paddle.fluid.layers.StaticRNN.output(self, *outputs)
paddle.fluid.layers.StaticRNN.step(self)
paddle.fluid.layers.StaticRNN.step_input(self, x)
paddle.fluid.layers.StaticRNN.step_output(self, o)
paddle.fluid.layers.StaticRNN.update_memory(self, mem, var)
paddle.fluid.layers.Switch(name=None)
paddle.fluid.layers.Switch.case(self, condition)
paddle.fluid.layers.Switch.default(self)
paddle.fluid.layers.TrainingHelper(inputs, sequence_length, time_major=False)
paddle.fluid.layers.TrainingHelper.initialize(self)
paddle.fluid.layers.TrainingHelper.next_inputs(self, time, outputs, states, sample_ids)
paddle.fluid.layers.TrainingHelper.sample(self, time, outputs, states)
paddle.fluid.layers.Uniform(low, high)
paddle.fluid.layers.Uniform.entropy(self)
paddle.fluid.layers.Uniform.log_prob(self, value)
paddle.fluid.layers.Uniform.sample(self, shape, seed=0)
paddle.fluid.layers.While(cond, is_test=False, name=None)
paddle.fluid.layers.While.block(self)
paddle.fluid.layers._decay_step_counter(begin=0)
paddle.fluid.layers.abs(x, name=None)
paddle.fluid.layers.accuracy(input, label, k=1, correct=None, total=None)
paddle.fluid.layers.acos(x, name=None)
paddle.fluid.layers.adaptive_pool2d(input, pool_size, pool_type='max', require_index=False, name=None)
paddle.fluid.layers.adaptive_pool3d(input, pool_size, pool_type='max', require_index=False, name=None)
paddle.fluid.layers.add_position_encoding(input, alpha, beta, name=None)
paddle.fluid.layers.addcmul(input, tensor1, tensor2, value=1.0, out=None, name=None)
paddle.fluid.layers.addmm(input, x, y, alpha=1.0, beta=1.0, name=None)
paddle.fluid.layers.affine_channel(x, scale=None, bias=None, data_layout='NCHW', name=None, act=None)
paddle.fluid.layers.affine_grid(theta, out_shape, name=None)
paddle.fluid.layers.allclose(input, other, rtol=1e-05, atol=1e-08, equal_nan=False, name=None)
paddle.fluid.layers.anchor_generator(input, anchor_sizes=None, aspect_ratios=None, variance=[0.1, 0.1, 0.2, 0.2], stride=None, offset=0.5, name=None)
paddle.fluid.layers.arange(start, end, step=1, dtype=None, name=None)
paddle.fluid.layers.argmax(x, axis=0)
paddle.fluid.layers.argmin(x, axis=0)
paddle.fluid.layers.argsort(input, axis=-1, descending=False, name=None)
paddle.fluid.layers.array_length(array)
paddle.fluid.layers.array_read(array, i)
paddle.fluid.layers.array_to_lod_tensor(x, table)
paddle.fluid.layers.array_write(x, i, array=None)
paddle.fluid.layers.asin(x, name=None)
paddle.fluid.layers.assign(input, output=None)
paddle.fluid.layers.atan(x, name=None)
paddle.fluid.layers.auc(input, label, curve='ROC', num_thresholds=4095, topk=1, slide_steps=1)
paddle.fluid.layers.autoincreased_step_counter(counter_name=None, begin=1, step=1)
paddle.fluid.layers.batch_norm(input, act=None, is_test=False, momentum=0.9, epsilon=1e-05, param_attr=None, bias_attr=None, data_layout='NCHW', in_place=False, name=None, moving_mean_name=None, moving_variance_name=None, do_model_average_for_mean_and_var=True, use_global_stats=False)
paddle.fluid.layers.beam_search(pre_ids, pre_scores, ids, scores, beam_size, end_id, level=0, is_accumulated=True, name=None, return_parent_idx=False)
paddle.fluid.layers.beam_search_decode(ids, scores, beam_size, end_id, name=None)
paddle.fluid.layers.bilinear_tensor_product(x, y, size, act=None, name=None, param_attr=None, bias_attr=None)
paddle.fluid.layers.bipartite_match(dist_matrix, match_type=None, dist_threshold=None, name=None)
paddle.fluid.layers.bmm(x, y, name=None)
paddle.fluid.layers.box_clip(input, im_info, name=None)
paddle.fluid.layers.box_coder(prior_box, prior_box_var, target_box, code_type='encode_center_size', box_normalized=True, name=None, axis=0)
paddle.fluid.layers.bpr_loss(input, label, name=None)
paddle.fluid.layers.brelu(x, t_min=0.0, t_max=24.0, name=None)
paddle.fluid.layers.case(pred_fn_pairs, default=None, name=None)
paddle.fluid.layers.cast(x, dtype)
paddle.fluid.layers.ceil(x, name=None)
paddle.fluid.layers.center_loss(input, label, num_classes, alpha, param_attr, update_center=True)
paddle.fluid.layers.chunk_eval(input, label, chunk_scheme, num_chunk_types, excluded_chunk_types=None, seq_length=None)
paddle.fluid.layers.clamp(input, min=None, max=None, output=None, name=None)
paddle.fluid.layers.clip(x, min, max, name=None)
paddle.fluid.layers.clip_by_norm(x, max_norm, name=None)
paddle.fluid.layers.concat(input, axis=0, name=None)
paddle.fluid.layers.cond(pred, true_fn=None, false_fn=None, name=None)
paddle.fluid.layers.continuous_value_model(input, cvm, use_cvm=True)
paddle.fluid.layers.conv2d(input, num_filters, filter_size, stride=1, padding=0, dilation=1, groups=None, param_attr=None, bias_attr=None, use_cudnn=True, act=None, name=None, data_format='NCHW')
paddle.fluid.layers.conv2d_transpose(input, num_filters, output_size=None, filter_size=None, padding=0, stride=1, dilation=1, groups=None, param_attr=None, bias_attr=None, use_cudnn=True, act=None, name=None, data_format='NCHW')
paddle.fluid.layers.conv3d(input, num_filters, filter_size, stride=1, padding=0, dilation=1, groups=None, param_attr=None, bias_attr=None, use_cudnn=True, act=None, name=None, data_format='NCDHW')
paddle.fluid.layers.conv3d_transpose(input, num_filters, output_size=None, filter_size=None, padding=0, stride=1, dilation=1, groups=None, param_attr=None, bias_attr=None, use_cudnn=True, act=None, name=None, data_format='NCDHW')
paddle.fluid.layers.cos(x, name=None)
paddle.fluid.layers.cos_sim(X, Y)
paddle.fluid.layers.cosine_decay(learning_rate, step_each_epoch, epochs)
paddle.fluid.layers.create_array(dtype)
paddle.fluid.layers.create_global_var(shape, value, dtype, persistable=False, force_cpu=False, name=None)
paddle.fluid.layers.create_parameter(shape, dtype, name=None, attr=None, is_bias=False, default_initializer=None)
paddle.fluid.layers.create_py_reader_by_data(capacity, feed_list, name=None, use_double_buffer=True)
paddle.fluid.layers.create_tensor(dtype, name=None, persistable=False)
paddle.fluid.layers.create_vocab(path_or_dict, name=None)
paddle.fluid.layers.crf_decoding(input, param_attr, label=None, length=None)
paddle.fluid.layers.crop(x, shape=None, offsets=None, name=None)
paddle.fluid.layers.crop_tensor(x, shape=None, offsets=None, name=None)
paddle.fluid.layers.cross(input, other, dim=None)
paddle.fluid.layers.cross_entropy(input, label, soft_label=False, ignore_index=-100)
paddle.fluid.layers.ctc_greedy_decoder(input, blank, input_length=None, padding_value=0, name=None)
paddle.fluid.layers.cumsum(x, axis=None, exclusive=None, reverse=None)
paddle.fluid.layers.data(name, shape, append_batch_size=True, dtype='float32', lod_level=0, type='<VarType>', stop_gradient=True)
paddle.fluid.layers.data_norm(input, act=None, epsilon=1e-05, param_attr=None, data_layout='NCHW', in_place=False, name=None, moving_mean_name=None, moving_variance_name=None, do_model_average_for_mean_and_var=True, slot_dim=-1, sync_stats=False, summary_decay_rate=0.9999999, enable_scale_and_shift=False)
paddle.fluid.layers.density_prior_box(input, image, densities=None, fixed_sizes=None, fixed_ratios=None, variance=[0.1, 0.1, 0.2, 0.2], clip=False, steps=[0.0, 0.0], offset=0.5, flatten_to_2d=False, name=None)
paddle.fluid.layers.detection_output(loc, scores, prior_box, prior_box_var, background_label=0, nms_threshold=0.3, nms_top_k=400, keep_top_k=200, score_threshold=0.01, nms_eta=1.0, return_index=False)
paddle.fluid.layers.diag(diagonal)
paddle.fluid.layers.diag_embed(input, offset=0, dim1=-2, dim2=-1)
paddle.fluid.layers.dice_loss(input, label, epsilon=1e-05, name=None)
paddle.fluid.layers.dist(x, y, p=2)
paddle.fluid.layers.dot(x, y, name=None)
paddle.fluid.layers.double_buffer(reader, place=None, name=None)
paddle.fluid.layers.dropout(x, dropout_prob, is_test=False, seed=None, name=None, dropout_implementation='downgrade_in_infer')
paddle.fluid.layers.dynamic_decode(decoder, inits=None, max_step_num=None, output_time_major=False, impute_finished=False, is_test=False, return_length=False, **kwargs)
paddle.fluid.layers.dynamic_gru(input, size, param_attr=None, bias_attr=None, is_reverse=False, gate_activation='sigmoid', candidate_activation='tanh', h_0=None, origin_mode=False)
paddle.fluid.layers.dynamic_lstm(input, size, h_0=None, c_0=None, param_attr=None, bias_attr=None, use_peepholes=True, is_reverse=False, gate_activation='sigmoid', cell_activation='tanh', candidate_activation='tanh', dtype='float32', name=None)
paddle.fluid.layers.dynamic_lstmp(input, size, proj_size, param_attr=None, bias_attr=None, use_peepholes=True, is_reverse=False, gate_activation='sigmoid', cell_activation='tanh', candidate_activation='tanh', proj_activation='tanh', dtype='float32', name=None, h_0=None, c_0=None, cell_clip=None, proj_clip=None)
paddle.fluid.layers.edit_distance(input, label, normalized=True, ignored_tokens=None, input_length=None, label_length=None)
paddle.fluid.layers.elementwise_add(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_div(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_equal(x, y, name=None)
paddle.fluid.layers.elementwise_floordiv(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_max(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_min(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_mod(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_mul(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_pow(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elementwise_sub(x, y, axis=-1, act=None, name=None)
paddle.fluid.layers.elu(x, alpha=1.0, name=None)
paddle.fluid.layers.embedding(input, size, is_sparse=False, is_distributed=False, padding_idx=None, param_attr=None, dtype='float32')
paddle.fluid.layers.equal(x, y, cond=None)
paddle.fluid.layers.erf(x)
paddle.fluid.layers.exp(x, name=None)
paddle.fluid.layers.expand(x, expand_times, name=None)
paddle.fluid.layers.expand_as(x, target_tensor, name=None)
paddle.fluid.layers.exponential_decay(learning_rate, decay_steps, decay_rate, staircase=False)
paddle.fluid.layers.eye(num_rows, num_columns=None, batch_shape=None, dtype='float32')
paddle.fluid.layers.faster_tokenizer(text, vocab, text_pair=None, *, do_lower_case=False, is_split_into_words=False, max_seq_len=0, pad_to_max_seq_len=False, strip_accents=None, name=None)
paddle.fluid.layers.fc(input, size, num_flatten_dims=1, param_attr=None, bias_attr=None, act=None, name=None)
paddle.fluid.layers.fill_constant(shape, dtype, value, force_cpu=False, out=None)
paddle.fluid.layers.fill_constant_batch_size_like(input, shape, dtype, value, input_dim_idx=0, output_dim_idx=0, force_cpu=False)
paddle.fluid.layers.flatten(x, axis=1, name=None)
paddle.fluid.layers.flip(input, dims, name=None)
paddle.fluid.layers.floor(x, name=None)
paddle.fluid.layers.fsp_matrix(x, y)
paddle.fluid.layers.full(shape, fill_value, out=None, dtype=None, device=None, stop_gradient=True, name=None)
paddle.fluid.layers.full_like(input, fill_value, out=None, dtype=None, device=None, stop_gradient=True, name=None)
paddle.fluid.layers.gather(input, index, overwrite=True)
paddle.fluid.layers.gather_nd(input, index, name=None)
paddle.fluid.layers.gather_tree(ids, parents)
paddle.fluid.layers.gaussian_random(shape, mean=0.0, std=1.0, seed=0, dtype='float32')
paddle.fluid.layers.gaussian_random_batch_size_like(input, shape, input_dim_idx=0, output_dim_idx=0, mean=0.0, std=1.0, seed=0, dtype='float32')
paddle.fluid.layers.gelu(x, approximate=False)
paddle.fluid.layers.get_tensor_from_selected_rows(x, name=None)
paddle.fluid.layers.greater_equal(x, y, cond=None)
paddle.fluid.layers.greater_than(x, y, cond=None)
paddle.fluid.layers.grid_sampler(x, grid, name=None)
paddle.fluid.layers.group_norm(input, groups, epsilon=1e-05, param_attr=None, bias_attr=None, act=None, data_layout='NCHW', name=None)
paddle.fluid.layers.gru_unit(input, hidden, size, param_attr=None, bias_attr=None, activation='tanh', gate_activation='sigmoid', origin_mode=False)
paddle.fluid.layers.hard_shrink(x, threshold=None)
paddle.fluid.layers.hard_sigmoid(x, slope=0.2, offset=0.5, name=None)
paddle.fluid.layers.hard_swish(x, threshold=6.0, scale=6.0, offset=3.0, name=None)
paddle.fluid.layers.has_inf(x)
paddle.fluid.layers.has_nan(x)
paddle.fluid.layers.hsigmoid(input, label, num_classes, param_attr=None, bias_attr=None, name=None, path_table=None, path_code=None, is_custom=False, is_sparse=False)
paddle.fluid.layers.huber_loss(input, label, delta)
paddle.fluid.layers.im2sequence(input, filter_size=1, stride=1, padding=0, input_image_size=None, out_stride=1, name=None)
paddle.fluid.layers.image_resize(input, out_shape=None, scale=None, name=None, resample='BILINEAR', actual_shape=None, align_corners=True, align_mode=1, data_format='NCHW')
paddle.fluid.layers.image_resize_short(input, out_short_len, resample='BILINEAR')
paddle.fluid.layers.increment(x, value=1.0, in_place=True)
paddle.fluid.layers.index_sample(x, index)
paddle.fluid.layers.index_select(input, index, dim=0)
paddle.fluid.layers.inplace_abn(input, act=None, is_test=False, momentum=0.9, epsilon=1e-05, param_attr=None, bias_attr=None, data_layout='NCHW', name=None, moving_mean_name=None, moving_variance_name=None, do_model_average_for_mean_and_var=True, use_global_stats=False, act_alpha=1.0)
paddle.fluid.layers.instance_norm(input, epsilon=1e-05, param_attr=None, bias_attr=None, name=None)
paddle.fluid.layers.interpolate(input, out_shape=None, scale=None, name=None, resample='BILINEAR', actual_shape=None, align_corners=True, align_mode=1, data_format='NCHW')
paddle.fluid.layers.inverse_time_decay(learning_rate, decay_steps, decay_rate, staircase=False)
paddle.fluid.layers.iou_similarity(x, y, box_normalized=True, name=None)
paddle.fluid.layers.is_empty(x, cond=None)
paddle.fluid.layers.isfinite(x)
paddle.fluid.layers.kldiv_loss(x, target, reduction='mean', name=None)
paddle.fluid.layers.kron(x, y, out=None, name=None)
paddle.fluid.layers.l2_normalize(x, axis, epsilon=1e-12, name=None)
paddle.fluid.layers.label_smooth(label, prior_dist=None, epsilon=0.1, dtype='float32', name=None)
paddle.fluid.layers.layer_norm(input, scale=True, shift=True, begin_norm_axis=1, epsilon=1e-05, param_attr=None, bias_attr=None, act=None, name=None)
paddle.fluid.layers.leaky_relu(x, alpha=0.02, name=None)
paddle.fluid.layers.less_equal(x, y, cond=None)
paddle.fluid.layers.less_than(x, y, force_cpu=None, cond=None)
paddle.fluid.layers.linear_chain_crf(input, label, param_attr=None, length=None)
paddle.fluid.layers.linear_lr_warmup(learning_rate, warmup_steps, start_lr, end_lr)
paddle.fluid.layers.linspace(start, stop, num, dtype)
paddle.fluid.layers.load(out, file_path, load_as_fp16=None)
paddle.fluid.layers.lod_append(x, level)
paddle.fluid.layers.lod_rank_table(x, level=0)
paddle.fluid.layers.lod_reset(x, y=None, target_lod=None)
paddle.fluid.layers.lod_tensor_to_array(x, table)
paddle.fluid.layers.log(x, name=None)
paddle.fluid.layers.log1p(x, out=None, name=None)
paddle.fluid.layers.log_loss(input, label, epsilon=0.0001, name=None)
paddle.fluid.layers.log_softmax(input, axis=None, dtype=None, name=None)
paddle.fluid.layers.logical_and(x, y, out=None, name=None)
paddle.fluid.layers.logical_not(x, out=None, name=None)
paddle.fluid.layers.logical_or(x, y, out=None, name=None)
paddle.fluid.layers.logical_xor(x, y, out=None, name=None)
paddle.fluid.layers.logsigmoid(x, name=None)
paddle.fluid.layers.logsumexp(x, dim=None, keepdim=False, out=None, name=None)
paddle.fluid.layers.lrn(input, n=5, k=1.0, alpha=0.0001, beta=0.75, name=None, data_format='NCHW')
paddle.fluid.layers.lstm(input, init_h, init_c, max_len, hidden_size, num_layers, dropout_prob=0.0, is_bidirec=False, is_test=False, name=None, default_initializer=None, seed=-1)
paddle.fluid.layers.lstm_unit(x_t, hidden_t_prev, cell_t_prev, forget_bias=0.0, param_attr=None, bias_attr=None, name=None)
paddle.fluid.layers.margin_rank_loss(label, left, right, margin=0.1, name=None)
paddle.fluid.layers.matmul(x, y, transpose_x=False, transpose_y=False, alpha=1.0, name=None)
paddle.fluid.layers.max_sequence_len(rank_table)
paddle.fluid.layers.maxout(x, groups, name=None, axis=1)
paddle.fluid.layers.mean(x, name=None)
paddle.fluid.layers.mean_iou(input, label, num_classes)
paddle.fluid.layers.merge_lod_tensor(in_true, in_false, x, mask, level=0)
paddle.fluid.layers.merge_selected_rows(x, name=None)
paddle.fluid.layers.meshgrid(input, name=None)
paddle.fluid.layers.mish(x, threshold=20, name=None)
paddle.fluid.layers.mse_loss(input, label)
paddle.fluid.layers.mul(x, y, x_num_col_dims=1, y_num_col_dims=1, name=None)
paddle.fluid.layers.multi_box_head(inputs, image, base_size, num_classes, aspect_ratios, min_ratio=None, max_ratio=None, min_sizes=None, max_sizes=None, steps=None, step_w=None, step_h=None, offset=0.5, variance=[0.1, 0.1, 0.2, 0.2], flip=True, clip=False, kernel_size=1, pad=0, stride=1, name=None, min_max_aspect_ratios_order=False)
paddle.fluid.layers.multiclass_nms(bboxes, scores, score_threshold, nms_top_k, keep_top_k, nms_threshold=0.3, normalized=True, nms_eta=1.0, background_label=0, name=None)
paddle.fluid.layers.multiplex(inputs, index)
paddle.fluid.layers.natural_exp_decay(learning_rate, decay_steps, decay_rate, staircase=False)
paddle.fluid.layers.nce(input, label, num_total_classes, sample_weight=None, param_attr=None, bias_attr=None, num_neg_samples=None, name=None, sampler='uniform', custom_dist=None, seed=0, is_sparse=False)
paddle.fluid.layers.noam_decay(d_model, warmup_steps, learning_rate=1.0)
paddle.fluid.layers.nonzero(input, as_tuple=False)
paddle.fluid.layers.not_equal(x, y, cond=None)
paddle.fluid.layers.npair_loss(anchor, positive, labels, l2_reg=0.002)
paddle.fluid.layers.one_hot(input, depth, allow_out_of_range=False)
paddle.fluid.layers.ones(shape, dtype, force_cpu=False)
paddle.fluid.layers.ones_like(x, out=None)
paddle.fluid.layers.pad(x, paddings, pad_value=0.0, name=None)
paddle.fluid.layers.pad2d(input, paddings=[0, 0, 0, 0], mode='constant', pad_value=0.0, data_format='NCHW', name=None)
paddle.fluid.layers.pad_constant_like(x, y, pad_value=0.0, name=None)
paddle.fluid.layers.piecewise_decay(boundaries, values)
paddle.fluid.layers.pixel_shuffle(x, upscale_factor)
paddle.fluid.layers.polygon_box_transform(input, name=None)
paddle.fluid.layers.polynomial_decay(learning_rate, decay_steps, end_learning_rate=0.0001, power=1.0, cycle=False)
paddle.fluid.layers.pool2d(input, pool_size=-1, pool_type='max', pool_stride=1, pool_padding=0, global_pooling=False, use_cudnn=True, ceil_mode=False, name=None, exclusive=True, data_format='NCHW')
paddle.fluid.layers.pool3d(input, pool_size=-1, pool_type='max', pool_stride=1, pool_padding=0, global_pooling=False, use_cudnn=True, ceil_mode=False, name=None, exclusive=True, data_format='NCDHW')
paddle.fluid.layers.pow(x, factor=1.0, name=None)
paddle.fluid.layers.prelu(x, mode, param_attr=None, name=None)
paddle.fluid.layers.prior_box(input, image, min_sizes, max_sizes=None, aspect_ratios=[1.0], variance=[0.1, 0.1, 0.2, 0.2], flip=False, clip=False, steps=[0.0, 0.0], offset=0.5, name=None, min_max_aspect_ratios_order=False)
paddle.fluid.layers.py_func(func, x, out, backward_func=None, skip_vars_in_backward_input=None)
paddle.fluid.layers.py_reader(capacity, shapes, dtypes, lod_levels=None, name=None, use_double_buffer=True)
paddle.fluid.layers.randint(low, high=None, shape=None, out=None, dtype=None, device=None, stop_gradient=False, seed=0, name=None)
paddle.fluid.layers.randn(shape, out=None, dtype=None, device=None, stop_gradient=True, name=None)
paddle.fluid.layers.random_crop(x, shape, seed=None)
paddle.fluid.layers.randperm(n, out=None, dtype='int64', device=None, stop_gradient=True, seed=0)
paddle.fluid.layers.range(start, end, step, dtype)
paddle.fluid.layers.rank(input)
paddle.fluid.layers.rank_loss(label, left, right, name=None)
paddle.fluid.layers.read_file(reader)
paddle.fluid.layers.reciprocal(x, name=None)
paddle.fluid.layers.reduce_all(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.reduce_any(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.reduce_max(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.reduce_mean(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.reduce_min(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.reduce_prod(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.reduce_sum(input, dim=None, keep_dim=False, name=None)
paddle.fluid.layers.relu(x, name=None)
paddle.fluid.layers.relu6(x, threshold=6.0, name=None)
paddle.fluid.layers.reorder_lod_tensor_by_rank(x, rank_table)
paddle.fluid.layers.reshape(x, shape, actual_shape=None, act=None, inplace=False, name=None)
paddle.fluid.layers.resize_bilinear(input, out_shape=None, scale=None, name=None, actual_shape=None, align_corners=True, align_mode=1, data_format='NCHW')
paddle.fluid.layers.resize_nearest(input, out_shape=None, scale=None, name=None, actual_shape=None, align_corners=True, data_format='NCHW')
paddle.fluid.layers.resize_trilinear(input, out_shape=None, scale=None, name=None, actual_shape=None, align_corners=True, align_mode=1, data_format='NCDHW')
paddle.fluid.layers.reverse(x, axis)
paddle.fluid.layers.rnn(cell, inputs, initial_states=None, sequence_length=None, time_major=False, is_reverse=False, **kwargs)
paddle.fluid.layers.roi_align(input, rois, pooled_height=1, pooled_width=1, spatial_scale=1.0, sampling_ratio=-1, name=None, rois_lod=None)
paddle.fluid.layers.roi_pool(input, rois, pooled_height=1, pooled_width=1, spatial_scale=1.0, rois_lod=None)
paddle.fluid.layers.roll(input, shifts, dims=None)
paddle.fluid.layers.round(x, name=None)
paddle.fluid.layers.row_conv(input, future_context_size, param_attr=None, act=None)
paddle.fluid.layers.rsqrt(x, name=None)
paddle.fluid.layers.sampled_softmax_with_cross_entropy(logits, label, num_samples, num_true=1, remove_accidental_hits=True, use_customized_samples=False, customized_samples=None, customized_probabilities=None, seed=0)
paddle.fluid.layers.sampling_id(x, min=0.0, max=1.0, seed=0, dtype='float32')
paddle.fluid.layers.scale(x, scale=1.0, bias=0.0, bias_after_scale=True, act=None, name=None)
paddle.fluid.layers.scatter(input, index, updates, name=None, overwrite=True)
paddle.fluid.layers.scatter_nd(index, updates, shape, name=None)
paddle.fluid.layers.scatter_nd_add(ref, index, updates, name=None)
paddle.fluid.layers.selu(x, scale=None, alpha=None, name=None)
paddle.fluid.layers.sequence_concat(input, name=None)
paddle.fluid.layers.sequence_conv(input, num_filters, filter_size=3, filter_stride=1, padding=True, padding_start=None, bias_attr=None, param_attr=None, act=None, name=None)
paddle.fluid.layers.sequence_enumerate(input, win_size, pad_value=0, name=None)
paddle.fluid.layers.sequence_expand(x, y, ref_level=-1, name=None)
paddle.fluid.layers.sequence_expand_as(x, y, name=None)
paddle.fluid.layers.sequence_first_step(input)
paddle.fluid.layers.sequence_last_step(input)
paddle.fluid.layers.sequence_mask(x, maxlen=None, dtype='int64', name=None)
paddle.fluid.layers.sequence_pad(x, pad_value, maxlen=None, name=None)
paddle.fluid.layers.sequence_pool(input, pool_type, is_test=False, pad_value=0.0)
paddle.fluid.layers.sequence_reshape(input, new_dim)
paddle.fluid.layers.sequence_reverse(x, name=None)
paddle.fluid.layers.sequence_scatter(input, index, updates, name=None)
paddle.fluid.layers.sequence_slice(input, offset, length, name=None)
paddle.fluid.layers.sequence_softmax(input, use_cudnn=False, name=None)
paddle.fluid.layers.sequence_unpad(x, length, name=None)
paddle.fluid.layers.shape(input)
paddle.fluid.layers.shard_index(input, index_num, nshards, shard_id, ignore_value=-1)
paddle.fluid.layers.shrink_memory(x, i, table)
paddle.fluid.layers.shuffle_channel(x, group, name=None)
paddle.fluid.layers.sigmoid(x, name=None)
paddle.fluid.layers.sigmoid_cross_entropy_with_logits(x, label, ignore_index=-100, name=None, normalize=False)
paddle.fluid.layers.sigmoid_focal_loss(x, label, fg_num, gamma=2.0, alpha=0.25)
paddle.fluid.layers.sign(x)
paddle.fluid.layers.sin(x, name=None)
paddle.fluid.layers.size(input)
paddle.fluid.layers.slice(input, axes, starts, ends)
paddle.fluid.layers.smooth_l1(x, y, inside_weight=None, outside_weight=None, sigma=None)
paddle.fluid.layers.soft_relu(x, threshold=40.0, name=None)
paddle.fluid.layers.softmax(input, use_cudnn=False, name=None, axis=-1)
paddle.fluid.layers.softmax_with_cross_entropy(logits, label, soft_label=False, ignore_index=-100, numeric_stable_mode=True, return_softmax=False, axis=-1)
paddle.fluid.layers.softplus(x, name=None)
paddle.fluid.layers.softshrink(x, alpha=None)
paddle.fluid.layers.softsign(x, name=None)
paddle.fluid.layers.space_to_depth(x, blocksize, name=None)
paddle.fluid.layers.spectral_norm(weight, dim=0, power_iters=1, eps=1e-12, name=None)
paddle.fluid.layers.split(input, num_or_sections, dim=-1, name=None)
paddle.fluid.layers.split_lod_tensor(input, mask, level=0)
paddle.fluid.layers.sqrt(x, name=None)
paddle.fluid.layers.square(x, name=None)
paddle.fluid.layers.square_error_cost(input, label)
paddle.fluid.layers.squeeze(input, axes, name=None)
paddle.fluid.layers.ssd_loss(location, confidence, gt_box, gt_label, prior_box, prior_box_var=None, background_label=0, overlap_threshold=0.5, neg_pos_ratio=3.0, neg_overlap=0.5, loc_loss_weight=1.0, conf_loss_weight=1.0, match_type='per_prediction', mining_type='max_negative', normalize=True, sample_size=None)
paddle.fluid.layers.stack(x, axis=0)
paddle.fluid.layers.stanh(x, scale_a=0.67, scale_b=1.7159, name=None)
paddle.fluid.layers.strided_slice(input, axes, starts, ends, strides)
paddle.fluid.layers.sum(x)
paddle.fluid.layers.sums(input, out=None)
paddle.fluid.layers.swish(x, beta=1.0, name=None)
paddle.fluid.layers.switch_case(branch_index, branch_fns, default=None, name=None)
paddle.fluid.layers.t(input, name=None)
paddle.fluid.layers.tanh(x, name=None)
paddle.fluid.layers.tanh_shrink(x, name=None)
paddle.fluid.layers.target_assign(input, matched_indices, negative_indices=None, mismatch_value=None, name=None)
paddle.fluid.layers.teacher_student_sigmoid_loss(input, label, soft_max_up_bound=15.0, soft_max_lower_bound=-15.0)
paddle.fluid.layers.temporal_shift(x, seg_num, shift_ratio=0.25, name=None)
paddle.fluid.layers.tensor_array_to_tensor(input, axis=1, name=None, use_stack=False)
paddle.fluid.layers.thresholded_relu(x, threshold=None)
paddle.fluid.layers.topk(input, k, name=None)
paddle.fluid.layers.trace(input, offset=0, dim1=0, dim2=1, out=None, name=None)
paddle.fluid.layers.transpose(x, perm, name=None)
paddle.fluid.layers.tril(input, diagonal=0, name=None)
paddle.fluid.layers.triu(input, diagonal=0, name=None)
paddle.fluid.layers.unfold(x, kernel_sizes, strides=1, paddings=0, dilations=1, name=None)
paddle.fluid.layers.uniform_random(shape, dtype='float32', min=-1.0, max=1.0, seed=0)
paddle.fluid.layers.uniform_random_batch_size_like(input, shape, dtype='float32', input_dim_idx=0, output_dim_idx=0, min=-1.0, max=1.0, seed=0)
paddle.fluid.layers.unique(x, dtype='int32')
paddle.fluid.layers.unique_with_counts(x, dtype='int32')
paddle.fluid.layers.unsqueeze(input, axes, name=None)
paddle.fluid.layers.unstack(x, axis=0, num=None)
paddle.fluid.layers.warpctc(input, label, blank=0, norm_by_times=False, input_length=None, label_length=None)
paddle.fluid.layers.where(condition)
paddle.fluid.layers.while_loop(cond, body, loop_vars, is_test=False, name=None)
paddle.fluid.layers.yolo_box(x, img_size, anchors, class_num, conf_thresh, downsample_ratio, clip_bbox=True, name=None, scale_x_y=1.0)
paddle.fluid.layers.yolov3_loss(x, gt_box, gt_label, anchors, anchor_mask, class_num, ignore_thresh, downsample_ratio, gt_score=None, use_label_smooth=True, name=None, scale_x_y=1.0)
paddle.fluid.layers.zeros(shape, dtype, force_cpu=False)
paddle.fluid.layers.zeros_like(x, out=None)
paddle.fluid.load(program, model_path, executor=None, var_list=None)
paddle.fluid.load_program_state(model_path, var_list=None)
paddle.fluid.lod_tensor
paddle.fluid.lod_tensor.create_lod_tensor(data, recursive_seq_lens, place)
paddle.fluid.lod_tensor.create_random_int_lodtensor(recursive_seq_lens, base_shape, place, low, high)
paddle.fluid.memory_optimize(input_program, skip_opt_set=None, print_log=False, level=0, skip_grads=True)
paddle.fluid.metrics
paddle.fluid.metrics.Accuracy(name=None)
paddle.fluid.metrics.Accuracy.eval(self)
paddle.fluid.metrics.Accuracy.get_config(self)
paddle.fluid.metrics.Accuracy.reset(self)
paddle.fluid.metrics.Accuracy.update(self, value, weight)
paddle.fluid.metrics.Auc(name, curve='ROC', num_thresholds=4095)
paddle.fluid.metrics.Auc.eval(self)
paddle.fluid.metrics.Auc.get_config(self)
paddle.fluid.metrics.Auc.reset(self)
paddle.fluid.metrics.Auc.trapezoid_area(x1, x2, y1, y2)
paddle.fluid.metrics.Auc.update(self, preds, labels)
paddle.fluid.metrics.ChunkEvaluator(name=None)
paddle.fluid.metrics.ChunkEvaluator.eval(self)
paddle.fluid.metrics.ChunkEvaluator.get_config(self)
paddle.fluid.metrics.ChunkEvaluator.reset(self)
paddle.fluid.metrics.ChunkEvaluator.update(self, num_infer_chunks, num_label_chunks, num_correct_chunks)
paddle.fluid.metrics.CompositeMetric(name=None)
paddle.fluid.metrics.CompositeMetric.add_metric(self, metric)
paddle.fluid.metrics.CompositeMetric.eval(self)
paddle.fluid.metrics.CompositeMetric.get_config(self)
paddle.fluid.metrics.CompositeMetric.reset(self)
paddle.fluid.metrics.CompositeMetric.update(self, preds, labels)
paddle.fluid.metrics.DetectionMAP(input, gt_label, gt_box, gt_difficult=None, class_num=None, background_label=0, overlap_threshold=0.5, evaluate_difficult=True, ap_version='integral')
paddle.fluid.metrics.EditDistance(name)
paddle.fluid.metrics.EditDistance.eval(self)
paddle.fluid.metrics.EditDistance.get_config(self)
paddle.fluid.metrics.EditDistance.reset(self)
paddle.fluid.metrics.EditDistance.update(self, distances, seq_num)
paddle.fluid.metrics.MetricBase(name)
paddle.fluid.metrics.MetricBase.eval(self)
paddle.fluid.metrics.MetricBase.get_config(self)
paddle.fluid.metrics.MetricBase.reset(self)
paddle.fluid.metrics.MetricBase.update(self, preds, labels)
paddle.fluid.metrics.Precision(name=None)
paddle.fluid.metrics.Precision.eval(self)
paddle.fluid.metrics.Precision.get_config(self)
paddle.fluid.metrics.Precision.reset(self)
paddle.fluid.metrics.Precision.update(self, preds, labels)
paddle.fluid.metrics.Recall(name=None)
paddle.fluid.metrics.Recall.eval(self)
paddle.fluid.metrics.Recall.get_config(self)
paddle.fluid.metrics.Recall.reset(self)
paddle.fluid.metrics.Recall.update(self, preds, labels)
paddle.fluid.name_scope(prefix=None)
paddle.fluid.nets
paddle.fluid.nets.glu(input, dim=-1)
paddle.fluid.nets.img_conv_group(input, conv_num_filter, pool_size, conv_padding=1, conv_filter_size=3, conv_act=None, param_attr=None, conv_with_batchnorm=False, conv_batchnorm_drop_rate=0.0, pool_stride=1, pool_type='max', use_cudnn=True)
paddle.fluid.nets.scaled_dot_product_attention(queries, keys, values, num_heads=1, dropout_rate=0.0)
paddle.fluid.nets.sequence_conv_pool(input, num_filters, filter_size, param_attr=None, act='sigmoid', pool_type='max', bias_attr=None)
paddle.fluid.nets.simple_img_conv_pool(input, num_filters, filter_size, pool_size, pool_stride, pool_padding=0, pool_type='max', global_pooling=False, conv_stride=1, conv_padding=0, conv_dilation=1, conv_groups=1, param_attr=None, bias_attr=None, act=None, use_cudnn=True)
paddle.fluid.one_hot(input, depth, allow_out_of_range=False)
paddle.fluid.optimizer
paddle.fluid.optimizer.Adadelta(learning_rate, epsilon=1e-06, rho=0.95, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Adadelta.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Adadelta.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Adadelta.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Adadelta.get_opti_var_name_list(self)
paddle.fluid.optimizer.Adadelta.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.AdadeltaOptimizer(learning_rate, epsilon=1e-06, rho=0.95, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Adagrad(learning_rate, epsilon=1e-06, parameter_list=None, regularization=None, grad_clip=None, name=None, initial_accumulator_value=0.0)
paddle.fluid.optimizer.Adagrad.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Adagrad.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Adagrad.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Adagrad.get_opti_var_name_list(self)
paddle.fluid.optimizer.Adagrad.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.AdagradOptimizer(learning_rate, epsilon=1e-06, parameter_list=None, regularization=None, grad_clip=None, name=None, initial_accumulator_value=0.0)
paddle.fluid.optimizer.Adam(learning_rate=0.001, beta1=0.9, beta2=0.999, epsilon=1e-08, parameter_list=None, regularization=None, grad_clip=None, name=None, lazy_mode=False)
paddle.fluid.optimizer.Adam.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Adam.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Adam.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Adam.get_opti_var_name_list(self)
paddle.fluid.optimizer.Adam.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.AdamOptimizer(learning_rate=0.001, beta1=0.9, beta2=0.999, epsilon=1e-08, parameter_list=None, regularization=None, grad_clip=None, name=None, lazy_mode=False)
paddle.fluid.optimizer.Adamax(learning_rate=0.001, beta1=0.9, beta2=0.999, epsilon=1e-08, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Adamax.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Adamax.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Adamax.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Adamax.get_opti_var_name_list(self)
paddle.fluid.optimizer.Adamax.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.AdamaxOptimizer(learning_rate=0.001, beta1=0.9, beta2=0.999, epsilon=1e-08, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.DecayedAdagrad(learning_rate, decay=0.95, epsilon=1e-06, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.DecayedAdagrad.apply_gradients(self, params_grads)
paddle.fluid.optimizer.DecayedAdagrad.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.DecayedAdagrad.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.DecayedAdagrad.get_opti_var_name_list(self)
paddle.fluid.optimizer.DecayedAdagrad.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.DecayedAdagradOptimizer(learning_rate, decay=0.95, epsilon=1e-06, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Dpsgd(learning_rate=0.001, clip=0.9, batch_size=0.999, sigma=1e-08, parameter_list=None)
paddle.fluid.optimizer.Dpsgd.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Dpsgd.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Dpsgd.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Dpsgd.get_opti_var_name_list(self)
paddle.fluid.optimizer.Dpsgd.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.DpsgdOptimizer(learning_rate=0.001, clip=0.9, batch_size=0.999, sigma=1e-08, parameter_list=None)
paddle.fluid.optimizer.ExponentialMovingAverage(decay=0.999, thres_steps=None, name=None)
paddle.fluid.optimizer.ExponentialMovingAverage.apply(self, executor, need_restore=True)
paddle.fluid.optimizer.ExponentialMovingAverage.restore(self, executor)
paddle.fluid.optimizer.ExponentialMovingAverage.update(self)
paddle.fluid.optimizer.Ftrl(learning_rate, l1=0.0, l2=0.0, lr_power=-0.5, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Ftrl.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Ftrl.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Ftrl.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Ftrl.get_opti_var_name_list(self)
paddle.fluid.optimizer.Ftrl.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.FtrlOptimizer(learning_rate, l1=0.0, l2=0.0, lr_power=-0.5, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Lamb(learning_rate=0.001, lamb_weight_decay=0.01, beta1=0.9, beta2=0.999, epsilon=1e-06, parameter_list=None, regularization=None, grad_clip=None, exclude_from_weight_decay_fn=None, name=None)
paddle.fluid.optimizer.Lamb.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Lamb.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Lamb.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Lamb.get_opti_var_name_list(self)
paddle.fluid.optimizer.Lamb.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.LambOptimizer(learning_rate=0.001, lamb_weight_decay=0.01, beta1=0.9, beta2=0.999, epsilon=1e-06, parameter_list=None, regularization=None, grad_clip=None, exclude_from_weight_decay_fn=None, name=None)
paddle.fluid.optimizer.LarsMomentum(learning_rate, momentum, lars_coeff=0.001, lars_weight_decay=0.0005, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.LarsMomentum.apply_gradients(self, params_grads)
paddle.fluid.optimizer.LarsMomentum.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.LarsMomentum.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.LarsMomentum.get_opti_var_name_list(self)
paddle.fluid.optimizer.LarsMomentum.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.LarsMomentumOptimizer(learning_rate, momentum, lars_coeff=0.001, lars_weight_decay=0.0005, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.LookaheadOptimizer(inner_optimizer, alpha=0.5, k=5)
paddle.fluid.optimizer.LookaheadOptimizer.minimize(self, loss, startup_program=None)
paddle.fluid.optimizer.ModelAverage(average_window_rate, min_average_window=10000, max_average_window=10000, regularization=None, name=None)
paddle.fluid.optimizer.ModelAverage.apply(self, executor, need_restore=True)
paddle.fluid.optimizer.ModelAverage.restore(self, executor)
paddle.fluid.optimizer.Momentum(learning_rate, momentum, parameter_list=None, use_nesterov=False, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Momentum.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Momentum.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Momentum.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Momentum.get_opti_var_name_list(self)
paddle.fluid.optimizer.Momentum.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.MomentumOptimizer(learning_rate, momentum, parameter_list=None, use_nesterov=False, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Optimizer(learning_rate, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.Optimizer.apply_gradients(self, params_grads)
paddle.fluid.optimizer.Optimizer.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.Optimizer.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.Optimizer.get_opti_var_name_list(self)
paddle.fluid.optimizer.Optimizer.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.RMSProp(learning_rate, rho=0.95, epsilon=1e-06, momentum=0.0, centered=False, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.RMSProp.apply_gradients(self, params_grads)
paddle.fluid.optimizer.RMSProp.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.RMSProp.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.RMSProp.get_opti_var_name_list(self)
paddle.fluid.optimizer.RMSProp.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.RMSPropOptimizer(learning_rate, rho=0.95, epsilon=1e-06, momentum=0.0, centered=False, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.RecomputeOptimizer(optimizer)
paddle.fluid.optimizer.RecomputeOptimizer.apply_gradients(self, params_grads)
paddle.fluid.optimizer.RecomputeOptimizer.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.RecomputeOptimizer.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.RecomputeOptimizer.get_opti_var_name_list(self)
paddle.fluid.optimizer.RecomputeOptimizer.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.SGD(learning_rate, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.optimizer.SGD.apply_gradients(self, params_grads)
paddle.fluid.optimizer.SGD.apply_optimize(self, loss, startup_program, params_grads)
paddle.fluid.optimizer.SGD.backward(self, loss, startup_program=None, parameter_list=None, no_grad_set=None, callbacks=None)
paddle.fluid.optimizer.SGD.get_opti_var_name_list(self)
paddle.fluid.optimizer.SGD.minimize(self, loss, startup_program=None, parameter_list=None, no_grad_set=None)
paddle.fluid.optimizer.SGDOptimizer(learning_rate, parameter_list=None, regularization=None, grad_clip=None, name=None)
paddle.fluid.parallel_executor
paddle.fluid.parallel_executor.BuildStrategy(gradient_scale_strategy='<_GradientScale>', reduce_strategy='<_Reduce>', sync_batch_norm=False, async_mode=False, num_trainers=1, trainer_id=0, cache_runtime_context=False, debug_graphviz_path='', enable_auto_fusion=False, enable_backward_optimizer_op_deps=True, enable_inplace=True, enable_sequential_execution=False, fuse_all_optimizer_ops=False, fuse_all_reduce_ops=True, fuse_bn_act_ops=False, fuse_broadcast_ops=True, fuse_elewise_add_act_ops=False, fuse_relu_depthwise_conv=False, hierarchical_allreduce_inter_nranks=0, is_distribution=False, memory_optimize=None, mkldnn_enabled_op_types='<_HAS_DEFAULT_FACTORY_CLASS>', nccl_comm_num=1, remove_unnecessary_lock=True, trainers_endpoints='<_HAS_DEFAULT_FACTORY_CLASS>', use_hierarchical_allreduce=False)
paddle.fluid.parallel_executor.ExecutionStrategy(num_iteration_per_run=1, _dry_run=False, allow_op_delay=False, num_iteration_per_drop_scope=100, num_threads=0, use_cuda=True, use_experimental_executor=True, use_thread_barrier=False)
paddle.fluid.parallel_executor.ParallelExecutor(use_cuda, loss_name=None, main_program=None, share_vars_from=None, exec_strategy=None, build_strategy=None, num_trainers=1, trainer_id=0, scope=None)
paddle.fluid.param_attr
paddle.fluid.param_attr.ParamAttr(name=None, initializer=None, learning_rate=1.0, regularizer=None, trainable=True, do_model_average=True)
paddle.fluid.param_attr.WeightNormParamAttr(dim=None, name=None, initializer=None, learning_rate=1.0, regularizer=None, trainable=True, do_model_average=False)
paddle.fluid.profiler
paddle.fluid.profiler.cuda_profiler(output_file, output_mode=None, config=None)
paddle.fluid.profiler.profiler(state, sorted_key=None, profile_path='/tmp/profile', tracer_option='Default')
paddle.fluid.profiler.reset_profiler()
paddle.fluid.profiler.start_profiler(state, tracer_option='Default')
paddle.fluid.profiler.stop_profiler(sorted_key=None, profile_path='/tmp/profile')
paddle.fluid.program_guard(main_program, startup_program=None)
paddle.fluid.reader
paddle.fluid.reader.DataLoader()
paddle.fluid.reader.GeneratorLoader(feed_list=None, capacity=None, use_double_buffer=True, iterable=True, return_list=False, drop_last=True)
paddle.fluid.reader.GeneratorLoader.iterable
paddle.fluid.reader.GeneratorLoader.next(self)
paddle.fluid.reader.GeneratorLoader.queue
paddle.fluid.reader.GeneratorLoader.reset(self)
paddle.fluid.reader.GeneratorLoader.set_batch_generator(self, reader, places=None)
paddle.fluid.reader.GeneratorLoader.set_sample_generator(self, reader, batch_size, drop_last=True, places=None)
paddle.fluid.reader.GeneratorLoader.set_sample_list_generator(self, reader, places=None)
paddle.fluid.reader.GeneratorLoader.start(self)
paddle.fluid.reader.PyReader(feed_list=None, capacity=None, use_double_buffer=True, iterable=True, return_list=False)
paddle.fluid.regularizer
paddle.fluid.regularizer.L1Decay(regularization_coeff=0.0)
paddle.fluid.regularizer.L1DecayRegularizer(regularization_coeff=0.0)
paddle.fluid.regularizer.L2Decay(regularization_coeff=0.0)
paddle.fluid.regularizer.L2DecayRegularizer(regularization_coeff=0.0)
paddle.fluid.regularizer.WeightDecayRegularizer(regularization_coeff=0.0)
paddle.fluid.regularizer.append_regularization_ops(parameters_and_grads, regularization=None)
paddle.fluid.release_memory(input_program, skip_opt_set=None)
paddle.fluid.require_version(min_version, max_version=None)
paddle.fluid.save(program, model_path)
paddle.fluid.scope_guard(scope)
paddle.fluid.set_flags(flags)
paddle.fluid.set_program_state(program, state_dict)
paddle.fluid.transpiler
paddle.fluid.transpiler.DistributeTranspiler(config=None)
paddle.fluid.transpiler.DistributeTranspilerConfig()
paddle.fluid.transpiler.HashName(pserver_endpoints)
paddle.fluid.transpiler.HashName.dispatch(self, varlist)
paddle.fluid.transpiler.HashName.reset(self)
paddle.fluid.transpiler.RoundRobin(pserver_endpoints)
paddle.fluid.transpiler.RoundRobin.dispatch(self, varlist)
paddle.fluid.transpiler.RoundRobin.reset(self)
paddle.fluid.transpiler.memory_optimize(input_program, skip_opt_set=None, print_log=False, level=0, skip_grads=True)
paddle.fluid.transpiler.release_memory(input_program, skip_opt_set=None)
paddle.fluid.unique_name
paddle.fluid.unique_name.UniqueNameGenerator(prefix=None)
paddle.fluid.unique_name.generate(key)
paddle.fluid.unique_name.guard(new_generator=None)
paddle.fluid.unique_name.switch(new_generator=None, new_para_name_checker=None)
paddle.fluid.wrapped_decorator
paddle.fluid.wrapped_decorator.signature_safe_contextmanager(func)
paddle.fluid.wrapped_decorator.wrap_decorator(decorator_func)
paddle.inference
paddle.inference.Config(model='', params_file=None)
paddle.inference.DataType(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.inference.PlaceType(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.inference.PrecisionType(value, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None)
paddle.inference.Predictor(config)
paddle.inference.Predictor.clear_intermediate_tensor(self)
paddle.inference.Predictor.clone(self)
paddle.inference.Predictor.get_input_handle(self, name)
paddle.inference.Predictor.get_input_names(self)
paddle.inference.Predictor.get_output_handle(self, name)
paddle.inference.Predictor.get_output_names(self)
paddle.inference.Predictor.run(self, inputs=None)
paddle.inference.Predictor.try_shrink_memory(self)
paddle.inference.PredictorPool(config, size=1)
paddle.inference.PredictorPool.retrieve(self, index)
paddle.inference.PredictorPool.retrive(self, index)
paddle.inference.Tensor(name, dtype, shape, is_input)
paddle.inference.create_predictor(config)
paddle.inference.get_num_bytes_of_data_type(dtype)
paddle.inference.get_version()
paddle.is_compiled_with_cuda()
paddle.reader
paddle.reader.ComposeNotAligned
paddle.reader.buffered(reader, size)
paddle.reader.cache(reader)
paddle.reader.chain(*readers)
paddle.reader.compose(*readers, **kwargs)
paddle.reader.firstn(reader, n)
paddle.reader.map_readers(func, *readers)
paddle.reader.multiprocess_reader(readers, use_pipe=True, queue_size=1000)
paddle.reader.shuffle(reader, buf_size)
paddle.reader.xmap_readers(mapper, reader, process_num, buffer_size, order=False)
paddle.static
paddle.static.BuildStrategy(gradient_scale_strategy='<_GradientScale>', reduce_strategy='<_Reduce>', sync_batch_norm=False, async_mode=False, num_trainers=1, trainer_id=0, cache_runtime_context=False, debug_graphviz_path='', enable_auto_fusion=False, enable_backward_optimizer_op_deps=True, enable_inplace=True, enable_sequential_execution=False, fuse_all_optimizer_ops=False, fuse_all_reduce_ops=True, fuse_bn_act_ops=False, fuse_broadcast_ops=True, fuse_elewise_add_act_ops=False, fuse_relu_depthwise_conv=False, hierarchical_allreduce_inter_nranks=0, is_distribution=False, memory_optimize=None, mkldnn_enabled_op_types='<_HAS_DEFAULT_FACTORY_CLASS>', nccl_comm_num=1, remove_unnecessary_lock=True, trainers_endpoints='<_HAS_DEFAULT_FACTORY_CLASS>', use_hierarchical_allreduce=False)
paddle.static.CompiledProgram(program_or_graph, build_strategy=None)
paddle.static.ExecutionStrategy(num_iteration_per_run=1, _dry_run=False, allow_op_delay=False, num_iteration_per_drop_scope=100, num_threads=0, use_cuda=True, use_experimental_executor=True, use_thread_barrier=False)
paddle.static.Executor(place=None)
paddle.static.ParallelExecutor(use_cuda, loss_name=None, main_program=None, share_vars_from=None, exec_strategy=None, build_strategy=None, num_trainers=1, trainer_id=0, scope=None)
paddle.static.Program()
paddle.static.Scope
paddle.static.Variable(block, type='<VarType>', name=None, shape=None, dtype=None, lod_level=None, capacity=None, persistable=None, error_clip=None, stop_gradient=False, is_data=False, need_check_feed=False, belong_to_optimizer=False, **kwargs)
paddle.static.accuracy(input, label, k=1, correct=None, total=None)
paddle.static.append_backward(loss, parameter_list=None, no_grad_set=None, callbacks=None, checkpoints=None)
paddle.static.auc(input, label, curve='ROC', num_thresholds=4095, topk=1, slide_steps=1)
paddle.static.cpu_places(device_count=None)
paddle.static.create_global_var(shape, value, dtype, persistable=False, force_cpu=False, name=None)
paddle.static.create_parameter(shape, dtype, name=None, attr=None, is_bias=False, default_initializer=None)
paddle.static.cuda_places(device_ids=None)
paddle.static.data(name, shape, dtype='float32', lod_level=0)
paddle.static.default_main_program()
paddle.static.default_startup_program()
paddle.static.device_guard(device=None)
paddle.static.global_scope()
paddle.static.gradients(targets, inputs, target_gradients=None, no_grad_set=None)
paddle.static.load(program, model_path, executor=None, var_list=None)
paddle.static.load_inference_model(path_prefix, executor, *, model_filename=None, params_filename=None)
paddle.static.load_program_state(model_path, var_list=None)
paddle.static.name_scope(prefix=None)
paddle.static.nn
paddle.static.nn.batch_norm(input, act=None, is_test=False, momentum=0.9, epsilon=1e-05, param_attr=None, bias_attr=None, data_layout='NCHW', in_place=False, name=None, moving_mean_name=None, moving_variance_name=None, do_model_average_for_mean_and_var=True, use_global_stats=False)
paddle.static.nn.case(pred_fn_pairs, default=None, name=None)
paddle.static.nn.cond(pred, true_fn=None, false_fn=None, name=None)
paddle.static.nn.conv2d(input, num_filters, filter_size, stride=1, padding=0, dilation=1, groups=None, param_attr=None, bias_attr=None, use_cudnn=True, act=None, name=None, data_format='NCHW')
paddle.static.nn.conv2d_transpose(input, num_filters, output_size=None, filter_size=None, padding=0, stride=1, dilation=1, groups=None, param_attr=None, bias_attr=None, use_cudnn=True, act=None, name=None, data_format='NCHW')
paddle.static.nn.embedding(input, size, is_sparse=False, is_distributed=False, padding_idx=None, param_attr=None, dtype='float32')
paddle.static.nn.fc(x, size, num_flatten_dims=1, weight_attr=None, bias_attr=None, activation=None, name=None)
paddle.static.nn.layer_norm(input, scale=True, shift=True, begin_norm_axis=1, epsilon=1e-05, param_attr=None, bias_attr=None, act=None, name=None)
paddle.static.nn.switch_case(branch_index, branch_fns, default=None, name=None)
paddle.static.nn.while_loop(cond, body, loop_vars, is_test=False, name=None)
paddle.static.program_guard(main_program, startup_program=None)
paddle.static.save(program, model_path)
paddle.static.save_inference_model(path_prefix, feed_vars, fetch_vars, executor, *, program=None, clip_extra=True, legacy_format=False)
paddle.static.scope_guard(scope)
paddle.static.set_program_state(program, state_dict)
paddle.utils
paddle.utils.Ploter(*args)
paddle.utils.Ploter.append(self, title, step, value)
paddle.utils.Ploter.plot(self, path=None)
paddle.utils.Ploter.reset(self)
paddle.version
paddle.version.commit
paddle.version.full_version
paddle.version.major
paddle.version.minor
paddle.version.patch
paddle.version.rc
paddle.distributed.fs_wrapper
paddle.distributed.fs_wrapper.LocalFS()
paddle.fluid.layers.utils
paddle.fluid.layers.utils.assert_same_structure(nest1, nest2, check_types=True)
paddle.fluid.layers.utils.convert_to_list(value, n, name, dtype='<type>')
paddle.fluid.layers.utils.flatten(nest)
paddle.fluid.layers.utils.is_sequence(seq)
paddle.fluid.layers.utils.map_structure(func, *structure)
paddle.fluid.layers.utils.pack_sequence_as(structure, flat_sequence)
paddle.fluid.op_test
paddle.fluid.op_test.OpTest(methodName='runTest')
paddle.fluid.op_test.OpTest.calc_output(self, place)
paddle.fluid.op_test.OpTest.check_grad(self, inputs_to_check, output_names, no_grad_set=None, numeric_grad_delta=0.005, in_place=False, max_relative_error=0.005, user_defined_grads=None, check_dygraph=True)
paddle.fluid.op_test.OpTest.check_grad_with_place(self, place, inputs_to_check, output_names, no_grad_set=None, numeric_grad_delta=0.005, in_place=False, max_relative_error=0.005, user_defined_grads=None, check_dygraph=True)
paddle.fluid.op_test.OpTest.check_output(self, atol=1e-05, no_check_set=None, equal_nan=False, check_dygraph=True, inplace_atol=None)
paddle.fluid.op_test.OpTest.check_output_customized(self, checker)
paddle.fluid.op_test.OpTest.check_output_with_place(self, place, atol=0, no_check_set=None, equal_nan=False, check_dygraph=True, inplace_atol=None)
paddle.fluid.op_test.OpTest.dtype
paddle.fluid.op_test.OpTest.fetch_list
paddle.fluid.op_test.OpTest.get_sequence_batch_size_1_input(self, lod=None, shape=None)
paddle.fluid.op_test.OpTest.get_sequence_instance_size_0_input(self, lod=None, shape=None)
paddle.fluid.op_test.OpTest.inputs
paddle.fluid.op_test.OpTest.np_dtype_to_fluid_dtype(input)
paddle.fluid.op_test.OpTest.outputs
paddle.fluid.op_test.OpTest.setUpClass()
paddle.fluid.op_test.randomize_probability(batch_size, class_num, dtype='float32')
paddle.fluid.op_test.skip_check_grad_ci(reason=None)
operator abs
operator accuracy
operator acos
operator adadelta
operator adagrad
operator adam
operator adamax
operator add_position_encoding
operator addmm
operator affine_channel
operator affine_grid
operator allclose
operator anchor_generator
operator arg_max
operator arg_min
operator argsort
operator array_to_lod_tensor
operator asin
operator assign
operator assign_value
operator assign_vocab
operator atan
operator auc
operator average_accumulates
operator batch_norm
operator beam_search
operator beam_search_decode
operator bicubic_interp
operator bicubic_interp_v2
operator bilinear_interp
operator bilinear_interp_v2
operator bilinear_tensor_product
operator bipartite_match
operator bmm
operator box_clip
operator box_coder
operator bpr_loss
operator brelu
operator c_allgather
operator c_allreduce_sum
operator c_broadcast
operator cast
operator ceil
operator center_loss
operator check_vocab_digests
operator chunk_eval
operator clip
operator clip_by_norm
operator concat
operator conditional_block
operator conv2d
operator conv2d_transpose
operator conv3d
operator conv3d_transpose
operator cos
operator cos_sim
operator crf_decoding
operator crop
operator crop_tensor
operator cross
operator cross_entropy
operator cross_entropy2
operator ctc_align
operator cudnn_lstm
operator cumsum
operator cvm
operator data_norm
operator decayed_adagrad
operator density_prior_box
operator depthwise_conv2d
operator depthwise_conv2d_transpose
operator detection_map
operator diag
operator diag_embed
operator dist
operator dot
operator dpsgd
operator dropout
operator edit_distance
operator elementwise_add
operator elementwise_div
operator elementwise_floordiv
operator elementwise_max
operator elementwise_min
operator elementwise_mod
operator elementwise_mul
operator elementwise_pow
operator elementwise_sub
operator elu
operator equal
operator erf
operator exp
operator expand
operator expand_as
operator expand_as_v2
operator expand_v2
operator eye
operator fake_channel_wise_quantize_dequantize_abs_max
operator fake_quantize_dequantize_abs_max
operator fake_quantize_dequantize_moving_average_abs_max
operator faster_tokenizer
operator fc
operator feed
operator fetch
operator fill_any_like
operator fill_constant
operator fill_constant_batch_size_like
operator fill_zeros_like
operator flatten
operator flatten2
operator flatten_contiguous_range
operator flip
operator floor
operator frobenius_norm
operator fsp
operator ftrl
operator gather
operator gather_nd
operator gather_tree
operator gaussian_random
operator gaussian_random_batch_size_like
operator gelu
operator get_tensor_from_selected_rows
operator greater_equal
operator greater_than
operator grid_sampler
operator group_norm
operator gru
operator gru_unit
operator hard_shrink
operator hard_sigmoid
operator hard_swish
operator hierarchical_sigmoid
operator huber_loss
operator im2sequence
operator increment
operator index_sample
operator index_select
operator inplace_abn
operator instance_norm
operator iou_similarity
operator is_empty
operator isfinite
operator isinf
operator isnan
operator join_servers
operator kldiv_loss
operator kron
operator label_smooth
operator lamb
operator lars_momentum
operator layer_norm
operator leaky_relu
operator less_equal
operator less_than
operator linear_chain_crf
operator linspace
operator listen_and_serv
operator load
operator lod_array_length
operator lod_rank_table
operator lod_reset
operator lod_tensor_to_array
operator log
operator log1p
operator log_loss
operator log_softmax
operator logical_and
operator logical_not
operator logical_or
operator logical_xor
operator logsigmoid
operator lookup_table
operator lookup_table_v2
operator lrn
operator lstm
operator lstm_unit
operator lstmp
operator margin_rank_loss
operator matmul
operator matmul_v2
operator max_pool2d_with_index
operator max_pool3d_with_index
operator max_sequence_len
operator maxout
operator mean
operator mean_iou
operator merge_lod_tensor
operator merge_selected_rows
operator meshgrid
operator mine_hard_examples
operator mish
operator momentum
operator moving_average_abs_max_scale
operator mul
operator multiclass_nms
operator multiclass_nms2
operator multiclass_nms3
operator multiplex
operator nce
operator nearest_interp
operator nearest_interp_v2
operator norm
operator not_equal
operator one_hot
operator one_hot_v2
operator p_norm
operator pad
operator pad2d
operator pad3d
operator pad_constant_like
operator pixel_shuffle
operator polygon_box_transform
operator pool2d
operator pool3d
operator pow
operator prelu
operator print
operator prior_box
operator py_func
operator randint
operator random_crop
operator randperm
operator range
operator rank_loss
operator read_from_array
operator reciprocal
operator recurrent
operator recv
operator reduce_all
operator reduce_any
operator reduce_max
operator reduce_mean
operator reduce_min
operator reduce_prod
operator reduce_sum
operator relu
operator relu6
operator reorder_lod_tensor_by_rank
operator reshape
operator reshape2
operator reverse
operator rmsprop
operator rnn
operator rnn_memory_helper
operator roi_align
operator roi_pool
operator roll
operator round
operator row_conv
operator rsqrt
operator sample_logits
operator sampling_id
operator scale
operator scatter
operator scatter_nd_add
operator select_input
operator selu
operator send
operator sequence_concat
operator sequence_conv
operator sequence_enumerate
operator sequence_erase
operator sequence_expand
operator sequence_expand_as
operator sequence_mask
operator sequence_pad
operator sequence_pool
operator sequence_reshape
operator sequence_reverse
operator sequence_scatter
operator sequence_slice
operator sequence_softmax
operator sequence_unpad
operator set_value
operator sgd
operator shape
operator shard_index
operator shard_rows
operator shrink_rnn_memory
operator shuffle_batch
operator shuffle_channel
operator sigmoid
operator sigmoid_cross_entropy_with_logits
operator sigmoid_focal_loss
operator sign
operator silu
operator sin
operator size
operator slice
operator smooth_l1_loss
operator soft_relu
operator softmax
operator softmax_with_cross_entropy
operator softplus
operator softshrink
operator softsign
operator space_to_depth
operator spectral_norm
operator split
operator split_lod_tensor
operator sqrt
operator square
operator squeeze
operator squeeze2
operator stack
operator stanh
operator strided_slice
operator sum
operator swish
operator tanh
operator tanh_shrink
operator target_assign
operator teacher_student_sigmoid_loss
operator temporal_shift
operator tensor_array_to_tensor
operator thresholded_relu
operator tile
operator top_k
operator top_k_v2
operator trace
operator transpose
operator transpose2
operator tril_triu
operator trilinear_interp
operator trilinear_interp_v2
operator truncated_gaussian_random
operator unfold
operator uniform_random
operator uniform_random_batch_size_like
operator unique
operator unique_with_counts
operator unsqueeze
operator unsqueeze2
operator unstack
operator viterbi_decode
operator vocab_digest
operator warpctc
operator where
operator where_index
operator while
operator write_to_array
operator yolo_box
operator yolov3_loss
flag FLAGS_allocator_strategy
flag FLAGS_allow_tf32
flag FLAGS_benchmark
flag FLAGS_check_nan_inf
flag FLAGS_conv_workspace_size_limit
flag FLAGS_cpu_deterministic
flag FLAGS_cpu_vector_level
flag FLAGS_cuda_graphs
flag FLAGS_cudnn_batchnorm_spatial_persistent
flag FLAGS_cudnn_deterministic
flag FLAGS_cudnn_exhaustive_search
flag FLAGS_eager_delete_tensor_gb
flag FLAGS_fast_eager_deletion_mode
flag FLAGS_fraction_of_cpu_memory_to_use
flag FLAGS_fraction_of_gpu_memory_to_use
flag FLAGS_graph_passes
flag FLAGS_init_allocated_mem
flag FLAGS_inner_op_parallelism
flag FLAGS_kernel_cache_dir
flag FLAGS_memory_fraction_of_eager_deletion
flag FLAGS_ngraph_precision
flag FLAGS_paddle_num_threads
flag FLAGS_print_graph
flag FLAGS_print_transfers
flag FLAGS_rpc_deadline
flag FLAGS_rpc_failure_timeout
flag FLAGS_selected_gpus
flag FLAGS_sync_nccl_allreduce
flag FLAGS_use_mkldnn
flag FLAGS_use_ngraph
environment CPU_NUM
environment CUDA_VISIBLE_DEVICES
environment DISABLE_PLOT
environment OMPI_COMM_WORLD_RANK
environment OMPI_COMM_WORLD_SIZE
environment OMP_NUM_THREADS
environment PADDLE_CURRENT_ENDPOINT
environment PADDLE_DATA_HOME
environment PADDLE_DEVICES
environment PADDLE_INIT_PORT
environment PADDLE_INIT_PSERVERS
environment PADDLE_INIT_TRAINER_ID
environment PADDLE_IPS
environment PADDLE_IS_LOCAL
environment PADDLE_JOB_ID
environment PADDLE_JOB_TOKEN
environment PADDLE_LOCAL_RANK
environment PADDLE_LOG_DIR
environment PADDLE_MASTER
environment PADDLE_MAX_RESTART
environment PADDLE_NNODES
environment PADDLE_NPROC_PER_NODE
environment PADDLE_PORT
environment PADDLE_PSERVERS
environment PADDLE_PSERVERS_IP_PORT_LIST
environment PADDLE_PSERVER_IPS
environment PADDLE_PSERVER_PORT
environment PADDLE_RANK
environment PADDLE_RANK_IN_NODE
environment PADDLE_SERVERS_ENDPOINTS
environment PADDLE_SERVER_NUM
environment PADDLE_START_PORT
environment PADDLE_TLS_CA
environment PADDLE_TLS_CERT
environment PADDLE_TLS_KEY
environment PADDLE_TRAINERS
environment PADDLE_TRAINERS_ENDPOINTS
environment PADDLE_TRAINERS_NUM
environment PADDLE_TRAINER_ENDPOINTS
environment PADDLE_TRAINER_ID
environment PADDLE_TRAINER_NUM
environment PADDLE_TRAINING_ROLE
environment POD_IP
environment PSERVERS
environment SERVER_ENDPOINT
environment SLURM_PROCID
environment SLURM_STEP_NUM_TASKS
environment TRAINERS
environment TRAINING_ROLE
environment XDG_CACHE_HOME
command paddle check ARGUMENT
command paddle doctor
command paddle explain --shape
command paddle explain --weights
command paddle explain ARGUMENT
command paddle inspect --draw
command paddle inspect ARGUMENT
command paddle.distributed.launch --cluster_node_ips
command paddle.distributed.launch --devices
command paddle.distributed.launch --endpoints
command paddle.distributed.launch --gpus
command paddle.distributed.launch --host
command paddle.distributed.launch --ips
command paddle.distributed.launch --job_id
command paddle.distributed.launch --log_dir
command paddle.distributed.launch --log_level
command paddle.distributed.launch --master
command paddle.distributed.launch --max_restart
command paddle.distributed.launch --nnodes
command paddle.distributed.launch --node_ip
command paddle.distributed.launch --nproc_per_node
command paddle.distributed.launch --print_config
command paddle.distributed.launch --rank
command paddle.distributed.launch --run_mode
command paddle.distributed.launch --selected_gpus
command paddle.distributed.launch --server_num
command paddle.distributed.launch --servers
command paddle.distributed.launch --start_port
command paddle.distributed.launch --started_port
command paddle.distributed.launch --trainer_num
command paddle.distributed.launch --trainers
command paddle.distributed.launch --use_paddlecloud
command paddle.distributed.launch --worker_num
command paddle.distributed.launch --workers
command paddle.distributed.launch ARGUMENT
command paddle.distributed.launch_ps
c++ paddle
c++ paddle::AnalysisConfig
c++ paddle::AnalysisConfig::AnalysisConfig()
c++ paddle::AnalysisConfig::AnalysisConfig(const std::string&)
c++ paddle::AnalysisConfig::AnalysisConfig(const std::string&, const std::string&)
c++ paddle::AnalysisConfig::DisableFCPadding() -> void
c++ paddle::AnalysisConfig::DisableGlogInfo() -> void
c++ paddle::AnalysisConfig::DisableGpu() -> void
c++ paddle::AnalysisConfig::DisableMKLDNN() -> void
c++ paddle::AnalysisConfig::EnableCUDNN() -> void
c++ paddle::AnalysisConfig::EnableDlnne(int = 3) -> void
c++ paddle::AnalysisConfig::EnableGpuMultiStream() -> void
c++ paddle::AnalysisConfig::EnableLiteEngine(Precision = Precision::kFloat32, bool = false, const std::vector<std::string>& = {}, const std::vector<std::string>& = {}) -> void
c++ paddle::AnalysisConfig::EnableMKLDNN() -> void
c++ paddle::AnalysisConfig::EnableMemoryOptim(bool = true) -> void
c++ paddle::AnalysisConfig::EnableMkldnnBfloat16() -> void
c++ paddle::AnalysisConfig::EnableMkldnnQuantizer() -> void
c++ paddle::AnalysisConfig::EnableNgraph() -> void
c++ paddle::AnalysisConfig::EnableProfile() -> void
c++ paddle::AnalysisConfig::EnableTensorRtDLA(int = 0) -> void
c++ paddle::AnalysisConfig::EnableTensorRtEngine(int64_t = 1<<20, int = 1, int = 3, Precision = Precision::kFloat32, bool = false, bool = true, bool = false) -> void
c++ paddle::AnalysisConfig::EnableTensorRtOSS() -> void
c++ paddle::AnalysisConfig::EnableUseGpu(uint64_t, int = 0, Precision = Precision::kFloat32) -> void
c++ paddle::AnalysisConfig::EnableXpu(int = 0) -> void
c++ paddle::AnalysisConfig::Exp_DisableTensorRtOPs(const std::vector<std::string>&) -> void
c++ paddle::AnalysisConfig::PartiallyRelease() -> void
c++ paddle::AnalysisConfig::Precision::kBf16
c++ paddle::AnalysisConfig::Precision::kFloat32
c++ paddle::AnalysisConfig::Precision::kHalf
c++ paddle::AnalysisConfig::Precision::kInt8
c++ paddle::AnalysisConfig::SetBfloat16Op(const std::unordered_set<std::string>&) -> void
c++ paddle::AnalysisConfig::SetCpuMathLibraryNumThreads(int) -> void
c++ paddle::AnalysisConfig::SetInValid() const -> void
c++ paddle::AnalysisConfig::SetMKLDNNOp(const std::unordered_set<std::string>&) -> void
c++ paddle::AnalysisConfig::SetMkldnnCacheCapacity(int) -> void
c++ paddle::AnalysisConfig::SetModel(const std::string&) -> void
c++ paddle::AnalysisConfig::SetModel(const std::string&, const std::string&) -> void
c++ paddle::AnalysisConfig::SetModelBuffer(const char*, size_t, const char*, size_t) -> void
c++ paddle::AnalysisConfig::SetOptimCacheDir(const std::string&) -> void
c++ paddle::AnalysisConfig::SetParamsFile(const std::string&) -> void
c++ paddle::AnalysisConfig::SetProgFile(const std::string&) -> void
c++ paddle::AnalysisConfig::SetTRTDynamicShapeInfo(const ShapesByName&, const ShapesByName&, const ShapesByName&, bool = false) -> void
c++ paddle::AnalysisConfig::ShapesByName = std::map<std::string, std::vector<int>>
c++ paddle::AnalysisConfig::SwitchIrDebug(bool = true) -> void
c++ paddle::AnalysisConfig::SwitchIrOptim(bool = true) -> void
c++ paddle::AnalysisConfig::SwitchSpecifyInputNames(bool = true) -> void
c++ paddle::AnalysisConfig::SwitchUseFeedFetchOps(bool = true) -> void
c++ paddle::AnalysisConfig::ToNativeConfig() const -> NativeConfig
c++ paddle::AnalysisConfig::cpu_math_library_num_threads() const -> int
c++ paddle::AnalysisConfig::cudnn_enabled() const -> bool
c++ paddle::AnalysisConfig::enable_memory_optim() const -> bool
c++ paddle::AnalysisConfig::fraction_of_gpu_memory_for_pool() const -> float
c++ paddle::AnalysisConfig::glog_info_disabled() const -> bool
c++ paddle::AnalysisConfig::gpu_device_id() const -> int
c++ paddle::AnalysisConfig::ir_optim() const -> bool
c++ paddle::AnalysisConfig::is_valid() const -> bool
c++ paddle::AnalysisConfig::lite_engine_enabled() const -> bool
c++ paddle::AnalysisConfig::memory_pool_init_size_mb() const -> int
c++ paddle::AnalysisConfig::mkldnn_enabled() const -> bool
c++ paddle::AnalysisConfig::mkldnn_quantizer_enabled() const -> bool
c++ paddle::AnalysisConfig::model_dir() const -> const std::string&
c++ paddle::AnalysisConfig::model_from_memory() const -> bool
c++ paddle::AnalysisConfig::ngraph_enabled() const -> bool
c++ paddle::AnalysisConfig::params_file() const -> const std::string&
c++ paddle::AnalysisConfig::pass_builder() const -> PassStrategy*
c++ paddle::AnalysisConfig::profile_enabled() const -> bool
c++ paddle::AnalysisConfig::prog_file() const -> const std::string&
c++ paddle::AnalysisConfig::specify_input_name() const -> bool
c++ paddle::AnalysisConfig::tensorrt_engine_enabled() const -> bool
c++ paddle::AnalysisConfig::use_fc_padding() const -> bool
c++ paddle::AnalysisConfig::use_feed_fetch_ops_enabled() const -> bool
c++ paddle::AnalysisConfig::use_gpu() const -> bool
c++ paddle::AnalysisConfig::use_xpu() const -> bool
c++ paddle::AnalysisConfig::xpu_device_id() const -> int
c++ paddle::CreatePaddlePredictor(const Config&) -> std::unique_ptr<PaddlePredictor>
c++ paddle::NativeConfig
c++ paddle::NativeConfig::SetCpuMathLibraryNumThreads(int) -> void
c++ paddle::NativeConfig::cpu_math_library_num_threads() const -> int
c++ paddle::NativeConfig::device: int
c++ paddle::NativeConfig::fraction_of_gpu_memory: float
c++ paddle::NativeConfig::model_dir: std::string
c++ paddle::NativeConfig::param_file: std::string
c++ paddle::NativeConfig::prog_file: std::string
c++ paddle::NativeConfig::specify_input_name: bool
c++ paddle::NativeConfig::use_gpu: bool
c++ paddle::PaddleBuf
c++ paddle::PaddleBuf::PaddleBuf()
c++ paddle::PaddleBuf::PaddleBuf(size_t)
c++ paddle::PaddleBuf::PaddleBuf(void*, size_t)
c++ paddle::PaddleBuf::Reset(void*, size_t) -> void
c++ paddle::PaddleBuf::Resize(size_t) -> void
c++ paddle::PaddleBuf::data() const -> void*
c++ paddle::PaddleBuf::empty() const -> bool
c++ paddle::PaddleBuf::length() const -> size_t
c++ paddle::PaddleDType::BFLOAT16
c++ paddle::PaddleDType::BOOL
c++ paddle::PaddleDType::FLOAT16
c++ paddle::PaddleDType::FLOAT32
c++ paddle::PaddleDType::FLOAT64
c++ paddle::PaddleDType::INT32
c++ paddle::PaddleDType::INT64
c++ paddle::PaddleDType::INT8
c++ paddle::PaddleDType::UINT8
c++ paddle::PaddleDtypeSize(PaddleDType) -> int
c++ paddle::PaddleEngineKind::kAnalysis
c++ paddle::PaddleEngineKind::kAutoMixedTensorRT
c++ paddle::PaddleEngineKind::kNative
c++ paddle::PaddlePassBuilder
c++ paddle::PaddlePassBuilder::AllPasses() const -> const std::vector<std::string>&
c++ paddle::PaddlePassBuilder::AppendPass(const std::string&) -> void
c++ paddle::PaddlePassBuilder::ClearPasses() -> void
c++ paddle::PaddlePassBuilder::DeletePass(const std::string&) -> void
c++ paddle::PaddlePassBuilder::InsertPass(size_t, const std::string&) -> void
c++ paddle::PaddlePassBuilder::SetPasses(std::vector<std::string>) -> void
c++ paddle::PaddlePassBuilder::TurnOnDebug() -> void
c++ paddle::PaddlePlace::kCPU
c++ paddle::PaddlePlace::kCUSTOM
c++ paddle::PaddlePlace::kGPU
c++ paddle::PaddlePlace::kIPU
c++ paddle::PaddlePlace::kUNK
c++ paddle::PaddlePlace::kXPU
c++ paddle::PaddlePredictor
c++ paddle::PaddlePredictor::ClearIntermediateTensor() -> void
c++ paddle::PaddlePredictor::Clone() const -> std::unique_ptr<PaddlePredictor>
c++ paddle::PaddlePredictor::GetInputNames() const -> std::vector<std::string>
c++ paddle::PaddlePredictor::GetInputTensor(const std::string&) -> std::unique_ptr<ZeroCopyTensor>
c++ paddle::PaddlePredictor::GetInputTensorShape() const -> std::map<std::string, std::vector<int64_t>>
c++ paddle::PaddlePredictor::GetOutputNames() const -> std::vector<std::string>
c++ paddle::PaddlePredictor::GetOutputTensor(const std::string&) -> std::unique_ptr<ZeroCopyTensor>
c++ paddle::PaddlePredictor::GetSerializedProgram() const -> std::string
c++ paddle::PaddlePredictor::PaddlePredictor(const AnalysisConfig&)
c++ paddle::PaddlePredictor::PaddlePredictor(const NativeConfig&)
c++ paddle::PaddlePredictor::Run(const std::vector<PaddleTensor>&, std::vector<PaddleTensor>*, int = -1) -> bool
c++ paddle::PaddlePredictor::TryShrinkMemory() -> uint64_t
c++ paddle::PaddlePredictor::ZeroCopyRun() -> bool
c++ paddle::PaddleTensor
c++ paddle::PaddleTensor::data: PaddleBuf
c++ paddle::PaddleTensor::dtype: PaddleDType
c++ paddle::PaddleTensor::lod: std::vector<std::vector<size_t>>
c++ paddle::PaddleTensor::name: std::string
c++ paddle::PaddleTensor::shape: std::vector<int>
c++ paddle::PassStrategy = PaddlePassBuilder
c++ paddle::UpdateDllFlag(const char*, const char*) -> std::string
c++ paddle::ZeroCopyTensor = paddle_infer::Tensor
c++ paddle::get_version() -> std::string
c++ paddle_infer
c++ paddle_infer::BFLOAT16
c++ paddle_infer::BOOL
c++ paddle_infer::Config = paddle::AnalysisConfig
c++ paddle_infer::CreatePredictor(const Config&) -> std::shared_ptr<Predictor>
c++ paddle_infer::DataLayout::kAny
c++ paddle_infer::DataLayout::kNCHW
c++ paddle_infer::DataLayout::kNHWC
c++ paddle_infer::DataLayout::kUNK
c++ paddle_infer::DataType = paddle::PaddleDType
c++ paddle_infer::FLOAT16
c++ paddle_infer::FLOAT32
c++ paddle_infer::FLOAT64
c++ paddle_infer::GetNumBytesOfDataType(DataType) -> int
c++ paddle_infer::GetVersion() -> std::string
c++ paddle_infer::INT32
c++ paddle_infer::INT64
c++ paddle_infer::INT8
c++ paddle_infer::PlaceType = paddle::PaddlePlace
c++ paddle_infer::PrecisionType = Config::Precision
c++ paddle_infer::Predictor
c++ paddle_infer::Predictor::ClearIntermediateTensor() -> void
c++ paddle_infer::Predictor::Clone() const -> std::unique_ptr<Predictor>
c++ paddle_infer::Predictor::GetInputHandle(const std::string&) -> std::unique_ptr<Tensor>
c++ paddle_infer::Predictor::GetInputNames() const -> std::vector<std::string>
c++ paddle_infer::Predictor::GetInputTensorShape() const -> std::map<std::string, std::vector<int64_t>>
c++ paddle_infer::Predictor::GetOutputHandle(const std::string&) -> std::unique_ptr<Tensor>
c++ paddle_infer::Predictor::GetOutputNames() const -> std::vector<std::string>
c++ paddle_infer::Predictor::Predictor(const Config&)
c++ paddle_infer::Predictor::Predictor(std::unique_ptr<paddle::PaddlePredictor>&&)
c++ paddle_infer::Predictor::Run() -> bool
c++ paddle_infer::Predictor::TryShrinkMemory() -> uint64_t
c++ paddle_infer::Strings = std::vector<std::string>
c++ paddle_infer::Tensor
c++ paddle_infer::Tensor::CopyFromCpu(const T*) -> void
c++ paddle_infer::Tensor::CopyStringsFromCpu(const Strings*) -> void
c++ paddle_infer::Tensor::CopyToCpu(T*) const -> void
c++ paddle_infer::Tensor::CopyToCpuAsync(T*, void (*)(void*), void*) const -> void
c++ paddle_infer::Tensor::CopyToCpuAsync(T*, void*) const -> void
c++ paddle_infer::Tensor::Reshape(const std::vector<int>&) -> void
c++ paddle_infer::Tensor::ReshapeStrings(size_t) -> void
c++ paddle_infer::Tensor::SetLoD(const std::vector<std::vector<size_t>>&) -> void
c++ paddle_infer::Tensor::SetPlace(PlaceType, int = -1) -> void
c++ paddle_infer::Tensor::ShareExternalData(const T*, const std::vector<int>&, PlaceType, DataLayout = DataLayout::kNCHW) -> void
c++ paddle_infer::Tensor::copy_from_cpu(const T*) -> void
c++ paddle_infer::Tensor::copy_to_cpu(T*) const -> void
c++ paddle_infer::Tensor::data(PlaceType*, int*) const -> T*
c++ paddle_infer::Tensor::lod() const -> std::vector<std::vector<size_t>>
c++ paddle_infer::Tensor::mutable_data(PlaceType) -> T*
c++ paddle_infer::Tensor::name() const -> const std::string&
c++ paddle_infer::Tensor::place() const -> PlaceType
c++ paddle_infer::Tensor::shape() const -> std::vector<int>
c++ paddle_infer::Tensor::type() const -> DataType
c++ paddle_infer::UINT8
c++ paddle_infer::UpdateDllFlag
c++ paddle_infer::float16
c++ paddle_infer::float16::x: uint16_t
c++ paddle_infer::services
c++ paddle_infer::services::PredictorPool
c++ paddle_infer::services::PredictorPool::PredictorPool(const Config&, size_t = 1)
c++ paddle_infer::services::PredictorPool::Retrieve(size_t) -> Predictor*
c++ paddle_infer::services::PredictorPool::Retrive(size_t) -> Predictor*
